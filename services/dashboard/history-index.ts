import type { HistoryQuery } from '../../shared/contract/api.ts';
import { isAfter, type LogEntry } from '../../shared/contract/events.ts';
import { startOfLog } from '../../shared/domain/fleet.ts';
import { isNews } from '../../shared/domain/history.ts';
import type { Scope } from './auth/caller.ts';

/** Undefined for an event about the whole operator. */
type Subject = Required<Scope> | undefined;

/** Which entries of the log concern whom. The events themselves stay in Redis. */
export class HistoryIndex {
  position = startOfLog;
  readonly #ids: string[] = [];
  readonly #subjects: Subject[] = [];
  /** By name and not by UID, so that a cluster's history goes on through a deletion. */
  readonly #known = new Map<string, Required<Scope>>();

  add({ id, event }: LogEntry): void {
    this.position = id;
    if (!event || !isNews(event)) return;
    this.#ids.push(id);
    this.#subjects.push('cluster' in event ? this.#intern(event.cluster) : undefined);
  }

  /** Drops what trimming has removed from the log. */
  forgetBefore(oldest: string): void {
    const count = this.#countUpTo((id) => isAfter(oldest, id));
    if (count === 0) return;
    this.#ids.splice(0, count);
    this.#subjects.splice(0, count);
    const remaining = new Set(this.#subjects);
    for (const [key, subject] of this.#known) {
      if (!remaining.has(subject)) this.#known.delete(key);
    }
  }

  subjects(): Iterable<Scope> {
    return this.#known.values();
  }

  /** The ids of one page, oldest first. */
  page({ after, before, limit }: HistoryQuery, wanted: (subject: Subject) => boolean) {
    const start = after ? this.#countUpTo((id) => !isAfter(id, after)) : 0;
    const end = before ? this.#countUpTo((id) => isAfter(before, id)) : this.#ids.length;
    const step = after ? 1 : -1;
    const found: string[] = [];
    for (let at = after ? start : end - 1; at >= start && at < end && found.length <= limit; at += step) {
      if (wanted(this.#subjects[at])) found.push(this.#ids[at] as string);
    }
    const ids = found.slice(0, limit);
    return { ids: after ? ids : ids.reverse(), more: found.length > limit };
  }

  /** How many ids at the start pass the test, by bisection. */
  #countUpTo(passes: (id: string) => boolean): number {
    let [low, high] = [0, this.#ids.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (passes(this.#ids[middle] as string)) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #intern({ kind, namespace, name }: Required<Scope>): Subject {
    return this.#known.getOrInsert(`${kind}/${namespace}/${name}`, { kind, namespace, name });
  }
}
