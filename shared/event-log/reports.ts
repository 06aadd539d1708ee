import type { Redis } from 'ioredis';
import type { EventOf } from '../contract/events.ts';
import { type JobKind, type Report, reportSchema } from '../contract/jobs.ts';
import { execute } from '../runtime/redis.ts';
import { keys } from './keys.ts';
import { appending } from './log.ts';

export type Reports = Partial<Record<JobKind, Report>>;

function decode(json: string | null): Report | undefined {
  try {
    return json === null ? undefined : reportSchema.parse(JSON.parse(json));
  } catch {
    // The job's next run replaces it.
    return undefined;
  }
}

export async function readReport(redis: Redis, uid: string, kind: JobKind): Promise<Report | undefined> {
  return decode(await redis.hget(keys.reports(uid), kind));
}

export async function readReports(redis: Redis, uid: string): Promise<Reports> {
  const stored = await redis.hgetall(keys.reports(uid));
  return Object.fromEntries(Object.entries(stored).map(([kind, json]) => [kind, decode(json)]));
}

/** Appends the event and, in the same transaction, keeps its report where workers find it without a fold. */
export async function recordCompletion(redis: Redis, event: EventOf<'JobCompleted'>): Promise<void> {
  const transaction = appending(redis.multi(), event);
  if (event.report) transaction.hset(keys.reports(event.cluster.uid), event.job, JSON.stringify(event.report));
  await execute(transaction);
}

export async function forgetReports(redis: Redis, uid: string): Promise<void> {
  await redis.del(keys.reports(uid));
}
