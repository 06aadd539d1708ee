import { hostname } from 'node:os';
import { type Job, Worker } from 'bullmq';
import type { z } from 'zod';
import { keys } from '../event-log/keys.ts';
import { aborted, persist } from '../runtime/retry.ts';
import type { Runtime } from '../runtime/service.ts';
import { oweSweep } from './owed-sweep.ts';
import { type QueueName, ticketSchema } from './queues.ts';

/** A dead worker's jobs go to another within about this time plus two checks for stalled jobs. */
export const lockMs = 8000;

export interface Delivery {
  ticket: z.output<typeof ticketSchema>;
  waitedMs: number;
  /** It serves an edit. The ticket cannot tell, since an edit may have moved a sweep's job to the front. */
  urgent: boolean;
  /** An earlier run of this job began and never reported. */
  interrupted: boolean;
  /** False once the job may have run beside another of its kind and cluster: its lock expired, or Redis lost it. */
  holdsLock(): Promise<boolean>;
}

/** Serves a queue until the signal aborts, then lets the running jobs finish. */
export async function consume(
  { redis, log, signal }: Pick<Runtime, 'redis' | 'log' | 'signal'>,
  queue: QueueName,
  concurrency: number,
  handle: (delivery: Delivery) => Promise<unknown>,
): Promise<void> {
  /** A job is tried once, so one that cannot be read would take with it all that has coalesced into it. */
  async function ticketOf({ name, data }: Job) {
    const parsed = ticketSchema.safeParse(data);
    if (parsed.success) return parsed.data;
    log.warn({ queue, ticket: name }, 'cannot read this job; reconciling every cluster in its place');
    await persist('ask for a sweep', () => oweSweep(redis), { log });
    throw parsed.error;
  }

  const worker = new Worker(
    queue,
    async (job, token = '') =>
      handle({
        ticket: await ticketOf(job),
        waitedMs: Math.max(0, Date.now() - job.timestamp),
        urgent: !job.priority,
        interrupted: job.attemptsStarted > 1,
        holdsLock: async () => (await job.extendLock(token, lockMs)) === 1,
      }),
    {
      connection: redis,
      prefix: keys.queuePrefix,
      name: `${hostname()}-${process.pid}`,
      concurrency,
      lockDuration: lockMs,
      stalledInterval: 3000,
      runRetryDelay: 1000,
      // Past this count BullMQ drops the job, and with it the edit.
      maxStalledCount: 1_000_000,
    },
  );
  worker.on('error', (error) => log.debug({ queue, error: error.message }, 'queue error'));
  await aborted(signal);
  await worker.close();
}
