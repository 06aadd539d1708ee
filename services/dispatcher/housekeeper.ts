import type { Redis } from 'ioredis';
import type { Logger } from 'pino';
import { isAfter } from '../../shared/contract/events.ts';
import { type Fleet, startOfLog } from '../../shared/domain/fleet.ts';
import { keys } from '../../shared/event-log/keys.ts';
import { readRange } from '../../shared/event-log/log.ts';
import { saveSnapshot, trimBefore } from '../../shared/event-log/projection.ts';

/** Takes snapshots, and keeps the log at between one and one and a quarter times the history limit. */
export class Housekeeper {
  readonly #redis: Redis;
  readonly #log: Logger;
  readonly #historyEvents: number;
  #sinceSnapshot = 0;

  constructor(redis: Redis, log: Logger, historyEvents: number) {
    this.#redis = redis;
    this.#log = log;
    this.#historyEvents = historyEvents;
  }

  /** Everything up to the fleet's position must be dispatched. */
  async afterBatch(fleet: Fleet, size: number): Promise<void> {
    this.#sinceSnapshot += size;
    const slack = this.#historyEvents / 4;
    // A snapshot costs about as much as folding one event per cluster. It waits for a quiet second if it can.
    const due = size === 0 ? Math.min(Math.max(fleet.clusters.size, 100), slack) : slack;
    if (this.#sinceSnapshot < due) return;
    this.#sinceSnapshot = 0;
    await saveSnapshot(this.#redis, fleet);
    const excess = (await this.#redis.xlen(keys.events)) - this.#historyEvents;
    if (excess < slack) return;
    const cut = await this.#idAt(excess);
    await trimBefore(this.#redis, isAfter(cut, fleet.position) ? fleet.position : cut);
    this.#log.info({ events: excess }, 'trimmed the event log');
  }

  async #idAt(index: number): Promise<string> {
    let remaining = index;
    for await (const entries of readRange(this.#redis, startOfLog)) {
      const entry = entries[remaining];
      if (entry) return entry.id;
      remaining -= entries.length;
    }
    return startOfLog;
  }
}
