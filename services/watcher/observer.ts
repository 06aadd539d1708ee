import type { ClusterRef } from '../../shared/contract/cluster.ts';
import { type FleetEvent, type ObservationType, observationTypes } from '../../shared/contract/events.ts';
import { type ClusterView, changedDigests, type Digests, type Fleet, isUnrecorded } from '../../shared/domain/fleet.ts';
import type { Cause } from './source-tracker.ts';
import { kindOf, type Subscriptions } from './sources.ts';
import type { Topics } from './topics.ts';

interface Subscriber {
  ref: ClusterRef;
  subscriptions: Subscriptions;
  /** What the log says of its objects. */
  recorded: Digests;
}

const noObjects = '0';
/** Echoes come in bursts; one record after a burst is enough. */
const recordAfterMs = 1000;

/** Raises events for the clusters that a changed object concerns. */
export class Observer {
  readonly #topics: Topics;
  readonly #emit: (event: FleetEvent) => void;
  readonly #subscribers = new Map<string, Subscriber>();
  readonly #byTopic = new Map<string, Subscriber[]>();
  /** Subscribers with echoes that are not yet recorded, and when the last one came. */
  readonly #unrecorded = new Map<Subscriber, number>();
  #live = false;

  constructor(topics: Topics, emit: (event: FleetEvent) => void) {
    this.#topics = topics;
    this.#emit = emit;
  }

  /** `view` is what the log knows of a cluster that this session sees for the first time. */
  subscribe(ref: ClusterRef, subscriptions: Subscriptions, view: ClusterView | undefined): void {
    const earlier = this.#subscribers.get(ref.uid);
    this.unsubscribe(ref.uid);
    const recorded = earlier?.recorded ?? view?.observed ?? {};
    const subscriber = { ref, subscriptions, recorded };
    this.#subscribers.set(ref.uid, subscriber);
    for (const [topic] of subscriptions) {
      // An empty array that is pushed to reserves room for sixteen more, and most topics have one subscriber.
      const others = this.#byTopic.get(topic);
      if (others) others.push(subscriber);
      else this.#byTopic.set(topic, [subscriber]);
    }
    // The jobs that the manifest's own event causes will read the objects that it now names.
    if (this.#live) this.#unrecorded.set(subscriber, performance.now());
  }

  unsubscribe(uid: string): void {
    const subscriber = this.#subscribers.get(uid);
    if (!subscriber) return;
    this.#subscribers.delete(uid);
    this.#unrecorded.delete(subscriber);
    for (const [topic] of subscriber.subscriptions) {
      const others = this.#byTopic.get(topic)?.filter((other) => other !== subscriber) ?? [];
      if (others.length > 0) this.#byTopic.set(topic, others);
      else this.#byTopic.delete(topic);
    }
  }

  /** Once everything is listed: reports what differs from the log, and from then on each change as it comes. */
  catchUp(fleet: Fleet): void {
    this.#live = true;
    for (const subscriber of this.#subscribers.values()) {
      const view = fleet.clusters.get(subscriber.ref.uid);
      const unproven = !view || isUnrecorded(view);
      for (const type of observationTypes) {
        const differs = this.#digest(subscriber, type) !== (subscriber.recorded[type] ?? noObjects);
        const subscribed = subscriber.subscriptions.some(([, raises]) => raises === type);
        if (differs || (subscribed && unproven)) this.#raise(subscriber, type, {});
      }
      if (unproven) this.#unrecorded.set(subscriber, performance.now());
    }
  }

  /** Objects of this kind went unwatched for a while. One that a job made and someone deleted has left no trace. */
  doubt(kind: string): void {
    if (!this.#live) return;
    for (const subscriber of this.#subscribers.values()) {
      const types = subscriber.subscriptions.filter(([topic]) => kindOf(topic) === kind).map(([, type]) => type);
      for (const type of new Set(types)) this.#raise(subscriber, type, {});
    }
  }

  notify(topic: string, cause: Cause): void {
    if (!this.#live) return;
    for (const subscriber of this.#byTopic.get(topic) ?? []) {
      if (cause === 'echo') {
        this.#unrecorded.set(subscriber, performance.now());
        continue;
      }
      for (const [subscribed, type] of subscriber.subscriptions) {
        if (subscribed === topic) this.#raise(subscriber, type, cause);
      }
    }
  }

  /** Records the state that echoes have left, for the clusters whose burst is over or for all. */
  record(which: 'settled' | 'all'): void {
    for (const [subscriber, lastEcho] of this.#unrecorded) {
      if (which === 'settled' && performance.now() - lastEcho < recordAfterMs) continue;
      this.#unrecorded.delete(subscriber);
      const present = observationTypes.map((type) => [type, this.#digest(subscriber, type)]);
      const current = Object.fromEntries(present.filter(([, digest]) => digest !== noObjects));
      this.#emit({
        type: 'ChildrenRecorded',
        cluster: subscriber.ref,
        digests: changedDigests(subscriber.recorded, current),
      });
      subscriber.recorded = current;
    }
  }

  #raise(subscriber: Subscriber, type: ObservationType, cause: Exclude<Cause, 'echo'>): void {
    const digest = this.#digest(subscriber, type);
    subscriber.recorded = { ...subscriber.recorded, [type]: digest };
    this.#emit({ type, cluster: subscriber.ref, digest, ...cause });
  }

  #digest({ subscriptions }: Subscriber, type: ObservationType): string {
    return this.#topics.digest(subscriptions.filter(([, raises]) => raises === type).map(([topic]) => topic));
  }
}
