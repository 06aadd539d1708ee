import { randomUUID } from 'node:crypto';
import { Queue } from 'bullmq';
import type { Redis } from 'ioredis';
import { z } from 'zod';
import { clusterRefSchema } from '../contract/cluster.ts';
import { tombstoneSchema } from '../contract/events.ts';
import { type JobKind, jobKindSchema, jobKinds } from '../contract/jobs.ts';
import { priorities } from '../domain/dispatch.ts';
import { keys } from '../event-log/keys.ts';
import { timerClockNow } from './timer-clock.ts';

export const queueNames = [...jobKinds, 'timers'] as const;
export type QueueName = (typeof queueNames)[number];

export const ticketSchema = z.object({
  kind: jobKindSchema,
  cluster: clusterRefSchema,
  priority: z.number(),
  /** The id of the event that led to the job, or `timer`. */
  cause: z.string(),
  /** How many runs in a row have not ended as done. */
  attempt: z.number().default(0),
  tombstone: tombstoneSchema.optional(),
});
/** A job's payload. When jobs coalesce only one payload survives, so nothing here may decide what a job does. */
export type Ticket = z.input<typeof ticketSchema>;

const jobName = ({ cluster }: Ticket) => `${cluster.namespace}/${cluster.name}`;
const timerKey = (kind: JobKind, key: string) => `${kind}/${key}`;
// A tombstone is the exception to the rule above, so it must not coalesce with a ticket that has none.
const jobKey = ({ cluster, tombstone }: Ticket) => (tombstone ? `${cluster.uid}/removed` : cluster.uid);

/**
 * Per queue and cluster there is one active job and at most one follow-up. BullMQ's own retries and delays would
 * strand that follow-up, so a job is tried once, and anything later is a timer that enqueues it afresh.
 */
export class Queues {
  readonly #redis: Redis;
  readonly #queues = new Map<QueueName, Queue<Ticket>>();

  constructor(redis: Redis) {
    this.#redis = redis;
  }

  queue(name: QueueName): Queue<Ticket> {
    let queue = this.#queues.get(name);
    if (!queue) {
      queue = new Queue<Ticket>(name, {
        connection: this.#redis,
        prefix: keys.queuePrefix,
        streams: { events: { maxLen: 100 } },
        defaultJobOptions: { attempts: 1, removeOnComplete: 50, removeOnFail: 50 },
      });
      // The connection reports its own outages.
      queue.on('error', () => {});
      this.#queues.set(name, queue);
    }
    return queue;
  }

  async enqueue(tickets: readonly Ticket[]): Promise<void> {
    const byKind = new Map<JobKind, Map<string, Ticket>>();
    for (const ticket of tickets) {
      const batch = byKind.getOrInsertComputed(ticket.kind, () => new Map());
      const earlier = batch.get(jobKey(ticket));
      if (!earlier || ticket.priority < earlier.priority) batch.set(jobKey(ticket), ticket);
    }
    await Promise.all([...byKind].map(([kind, batch]) => this.#add(this.queue(kind), [...batch.values()])));
  }

  /** Replaces the timer of the ticket's kind and cluster. */
  async setTimer(ticket: Ticket, delayMs: number): Promise<void> {
    await this.queue('timers').add(`${ticket.kind} ${jobName(ticket)}`, ticket, {
      timestamp: await timerClockNow(this.#redis),
      delay: Math.max(1, Math.ceil(delayMs)),
      deduplication: { id: timerKey(ticket.kind, jobKey(ticket)), replace: true, keepLastIfActive: true },
    });
  }

  async cancelTimers(uid: string, kinds: readonly JobKind[]): Promise<void> {
    const timers = this.queue('timers');
    const ids = await Promise.all(kinds.map((kind) => timers.getDeduplicationJobId(timerKey(kind, uid))));
    await Promise.all(ids.map((id) => id && timers.remove(id)));
  }

  /** Whether a job of one of these kinds is with a worker, dead or alive. */
  async anyActive(uid: string, kinds: readonly JobKind[]): Promise<boolean> {
    const isActive = async (kind: JobKind) => {
      const id = await this.queue(kind).getDeduplicationJobId(uid);
      return !!id && (await this.queue(kind).getJobState(id)) === 'active';
    };
    return (await Promise.all(kinds.map(isActive))).includes(true);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#queues.values()].map((queue) => queue.close()));
  }

  async #add(queue: Queue<Ticket>, tickets: Ticket[]): Promise<void> {
    const requests = tickets.map((ticket) => ({
      name: jobName(ticket),
      data: ticket,
      opts: {
        jobId: randomUUID(),
        priority: ticket.priority,
        deduplication: { id: jobKey(ticket), keepLastIfActive: true },
      },
    }));
    const added = await queue.addBulk(requests);
    // A job that coalesces with a waiting one gets that one's id back, and with it that one's place in the queue.
    const overtaking = requests.map(async ({ data, opts }, index) => {
      const id = added[index]?.id;
      if (!id || id === opts.jobId || data.priority !== priorities.edit) return;
      const waiting = await queue.getJob(id);
      // It may finish and be removed at any moment, and then it needs no better place.
      if (waiting?.priority) await waiting.changePriority({ priority: data.priority }).catch(() => {});
    });
    await Promise.all(overtaking);
  }
}
