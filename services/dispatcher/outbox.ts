import type { Redis } from 'ioredis';
import type { Logger } from 'pino';
import type { LogEntry } from '../../shared/contract/events.ts';
import { jobKinds } from '../../shared/contract/jobs.ts';
import { workFor } from '../../shared/domain/dispatch.ts';
import { type Fleet, startOfLog } from '../../shared/domain/fleet.ts';
import { keys } from '../../shared/event-log/keys.ts';
import { LogDiverged } from '../../shared/event-log/log.ts';
import { type Follower, loadFleet } from '../../shared/event-log/projection.ts';
import { forgetReports } from '../../shared/event-log/reports.ts';
import type { Queues, Ticket } from '../../shared/queue/queues.ts';
import type { Runtime } from '../../shared/runtime/service.ts';
import { Housekeeper } from './housekeeper.ts';
import { Sweeper } from './sweeper.ts';

/**
 * Turns log entries into jobs. It enqueues, then moves its position, so a crash repeats jobs and never loses one.
 * For the same reason a second dispatcher does no harm.
 */
export class Outbox implements Follower {
  readonly #redis: Redis;
  readonly #log: Logger;
  readonly #queues: Queues;
  readonly #housekeeper: Housekeeper;
  readonly #sweeper: Sweeper;
  #tickets: Ticket[] = [];
  #departed: string[] = [];
  /** Clusters with a report that the projection did not take, because it does not know them. */
  #strangers: string[] = [];
  #unreadable = false;
  loaded = false;
  /** The projection as far as it is dispatched, once it is loaded. */
  fleet: Fleet | undefined;

  constructor({ redis, log, settings }: Runtime, queues: Queues) {
    this.#redis = redis;
    this.#log = log;
    this.#queues = queues;
    this.#housekeeper = new Housekeeper(redis, log, settings.historyEvents);
    this.#sweeper = new Sweeper(redis, log, queues);
    redis.on('close', () => {
      this.loaded = false;
    });
  }

  async load(): Promise<Fleet> {
    this.#tickets = [];
    this.#departed = [];
    this.#strangers = [];
    const dispatched = (await this.#redis.get(keys.dispatched)) ?? startOfLog;
    this.loaded = true;
    const fleet = await loadFleet(this.#redis, dispatched);
    this.fleet = fleet;
    await this.#sweeper.afterLoad(fleet, dispatched);
    return fleet;
  }

  onEntry({ id, event }: LogEntry, fleet: Fleet): void {
    if (!event) {
      this.#log.warn({ event: id }, 'cannot read this event; reconciling every cluster in its place');
      this.#unreadable = true;
      return;
    }
    if (event.type === 'ClusterRemoved' || event.type === 'ClusterReleased') this.#departed.push(event.cluster.uid);
    if (event.type === 'JobCompleted' && event.report && !fleet.clusters.has(event.cluster.uid))
      this.#strangers.push(event.cluster.uid);
    // A follow-up belongs to whatever caused the job before it.
    const cause = event.type === 'JobCompleted' ? event.cause : id;
    for (const work of workFor(event, fleet)) this.#tickets.push({ ...work, cause });
  }

  async onBatch(fleet: Fleet, size: number): Promise<void> {
    if (size > 0) {
      await Promise.all(this.#departed.splice(0).map((uid) => this.#forget(uid)));
      // A job logs only a report that differs from the stored one, so the projection would never get these.
      await Promise.all(this.#strangers.splice(0).map((uid) => forgetReports(this.#redis, uid)));
      if (this.#unreadable) await this.#sweeper.owe();
      this.#unreadable = false;
      await this.#queues.enqueue(this.#tickets.splice(0));
      await this.#redis.set(keys.dispatched, fleet.position);
    }
    if (!this.loaded) throw new LogDiverged('the connection to Redis was lost');
    await this.#sweeper.afterBatch(fleet);
    await this.#housekeeper.afterBatch(fleet, size);
  }

  async #forget(uid: string): Promise<void> {
    await Promise.all([forgetReports(this.#redis, uid), this.#queues.cancelTimers(uid, jobKinds)]);
  }
}
