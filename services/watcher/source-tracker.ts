import type { ObservationEvent } from '../../shared/contract/events.ts';
import type { KubeObject, Live } from '../../shared/contract/objects.ts';
import { isEcho } from '../../shared/domain/apply-plan.ts';
import { lastWriter } from '../../shared/domain/field-ownership.ts';
import type { Change, WatchHandler } from '../../shared/kube/watch.ts';
import type { Source } from './sources.ts';
import type { Topics, Versions } from './topics.ts';

/** `echo` is a write of pgherd's own. */
export type Cause = 'echo' | Pick<ObservationEvent, 'object' | 'change' | 'actor'>;

interface Known {
  name: string;
  resourceVersion: string;
  versions: Versions;
}

/** Follows the objects of one source. It keeps only names and versions, so never a Secret's value. */
export class SourceTracker implements WatchHandler<KubeObject> {
  readonly #source: Source;
  readonly #topics: Topics;
  readonly #notify: (topic: string, cause: Cause) => void;
  readonly #known = new Map<string, Known>();

  constructor(source: Source, topics: Topics, notify: (topic: string, cause: Cause) => void) {
    this.#source = source;
    this.#topics = topics;
    this.#notify = notify;
  }

  onListed(object: Live): void {
    // Several writes may hide behind what a list shows, so it never counts as an echo.
    this.#put(object, false);
  }

  onListEnd(uids: ReadonlySet<string>): void {
    for (const uid of this.#known.keys()) {
      if (!uids.has(uid)) this.#remove(uid);
    }
  }

  onChange(change: Change, object: Live): void {
    if (change === 'DELETED') this.#remove(object.metadata.uid);
    else this.#put(object, isEcho(object, this.#known.get(object.metadata.uid)?.resourceVersion));
  }

  /** The versions that this source's objects have in a topic. */
  versionsIn(topic: string): string[] {
    return [...this.#known.values()].flatMap(({ versions }) => versions[topic] ?? []);
  }

  #put(object: Live, echo: boolean): void {
    const { uid, name, resourceVersion } = object.metadata;
    const before = this.#known.get(uid);
    const versions = this.#source.versions(object);
    this.#known.set(uid, { name, resourceVersion, versions });
    for (const topic of this.#topics.move(uid, before?.versions ?? {}, versions)) {
      const change = before ? 'edited' : 'created';
      this.#notify(topic, echo ? 'echo' : { object: this.#label(name), change, actor: lastWriter(object.metadata) });
    }
  }

  #remove(uid: string): void {
    const before = this.#known.get(uid);
    if (!before) return;
    this.#known.delete(uid);
    for (const topic of this.#topics.move(uid, before.versions, {})) {
      this.#notify(topic, { object: this.#label(before.name), change: 'deleted' });
    }
  }

  #label(name: string): string {
    return `${this.#source.resource.kind} ${name}`;
  }
}
