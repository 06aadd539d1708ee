import type { Redis } from 'ioredis';
import type { Logger } from 'pino';
import { jobKinds } from '../../shared/contract/jobs.ts';
import { sweep } from '../../shared/domain/dispatch.ts';
import type { Fleet } from '../../shared/domain/fleet.ts';
import { keys } from '../../shared/event-log/keys.ts';
import { forgetReports } from '../../shared/event-log/reports.ts';
import { oweSweep, settleSweep } from '../../shared/queue/owed-sweep.ts';
import type { Queues } from '../../shared/queue/queues.ts';
import { publishTimerClock } from '../../shared/queue/timer-clock.ts';

/** The jobs of a sweep may log further entries that this release cannot read, which must not make it spin. */
const tendEveryMs = 10_000;

/** Runs every job once more whenever a job or a timer may have been lost. */
export class Sweeper {
  readonly #redis: Redis;
  readonly #log: Logger;
  readonly #queues: Queues;
  #mayOwe = false;
  #sweptAt = -Infinity;
  #tendedAt = -Infinity;

  constructor(redis: Redis, log: Logger, queues: Queues) {
    this.#redis = redis;
    this.#log = log;
    this.#queues = queues;
  }

  /**
   * A Redis that restarted or failed over may have lost a job or a timer, yet taken the acknowledgement that followed
   * it from a client that had reconnected. `dispatched` is that acknowledgement.
   */
  async afterLoad(fleet: Fleet, dispatched: string): Promise<void> {
    const [info, known, clockMoved] = await Promise.all([
      this.#redis.info('server'),
      this.#redis.get(keys.server),
      publishTimerClock(this.#redis),
    ]);
    this.#mayOwe = true;
    const server = /run_id:(\w+)/.exec(info)?.[1] ?? '';
    if (server !== known || dispatched !== fleet.position) {
      await this.#sweep(fleet, 'redis-restart', 'Redis has restarted or failed over');
      await this.#redis.mset(keys.server, server, keys.dispatched, fleet.position);
    } else if (clockMoved) await this.#sweep(fleet, 'timer', 'the timers were set by another clock');
  }

  /** Whatever an unreadable entry asked for, the jobs will find it. Call this before acknowledging the entry. */
  async owe(): Promise<void> {
    await oweSweep(this.#redis);
    this.#mayOwe = true;
  }

  async afterBatch(fleet: Fleet): Promise<void> {
    const now = performance.now();
    if (now - this.#tendedAt > tendEveryMs) {
      this.#tendedAt = now;
      await publishTimerClock(this.#redis);
      // Whoever meets an unreadable ticket notes the debt in Redis only.
      this.#mayOwe = true;
    }
    if (!this.#mayOwe || now - this.#sweptAt < tendEveryMs) return;
    await settleSweep(this.#redis, async () => {
      this.#sweptAt = now;
      // An entry may have held a report or an edit that the projection now lacks. Without their notes of what they
      // have said, the jobs report afresh and the watcher compares afresh.
      await Promise.all([...fleet.clusters.keys()].map((uid) => forgetReports(this.#redis, uid)));
      await this.#redis.del(keys.watcherMark);
      await this.#sweep(fleet, 'unreadable-event', 'this release cannot read some events or jobs');
    });
    this.#mayOwe = false;
  }

  async #sweep(fleet: Fleet, cause: string, reason: string): Promise<void> {
    if (fleet.clusters.size > 0) this.#log.info(`${reason}; reconciling every cluster`);
    await this.#queues.enqueue(sweep(fleet, jobKinds).map((work) => ({ ...work, cause })));
  }
}
