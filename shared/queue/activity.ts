import type { Redis } from 'ioredis';
import type { QueueActivity } from '../contract/api.ts';
import { keys } from '../event-log/keys.ts';
import { execute } from '../runtime/redis.ts';
import { pause } from '../runtime/retry.ts';

// The last hour of the queues, for the dashboard's plots. The log cannot give it: jobs that change nothing are left out.

export const stepSeconds = 5;
const keptSeconds = 3660;

type Measure = keyof QueueActivity;

const stepAt = (ms: number) => Math.floor(ms / 1000 / stepSeconds) * stepSeconds;

/** Calls `task` once a step. A step that Redis misses is only a gap in a plot. */
export async function everyStep(redis: Redis, signal: AbortSignal, task: () => Promise<void>): Promise<void> {
  while (!signal.aborted) {
    // In the middle of each step, so that the timer's drift never skips one or meets one twice.
    await pause(stepAt(Date.now()) * 1000 + stepSeconds * 1500 - Date.now(), signal);
    if (redis.status === 'ready') await task().catch(() => {});
  }
}

/** Sums what a process has seen, and adds it to Redis on request. At rest it writes nothing. */
export class ActivityTally {
  readonly #sums = new Map<string, number>();

  add(queue: string, measure: Measure, amount: number): void {
    const field = `${queue}:${measure}`;
    if (amount > 0) this.#sums.set(field, (this.#sums.get(field) ?? 0) + Math.round(amount));
  }

  async flush(redis: Redis): Promise<void> {
    if (this.#sums.size === 0) return;
    const key = keys.activity(stepAt(Date.now()));
    const commands = redis.multi();
    for (const [field, sum] of this.#sums) {
      // Every dispatcher sees the same depth, whereas the workers' counts add up.
      if (field.endsWith(':depth')) commands.hset(key, field, sum);
      else commands.hincrby(key, field, sum);
    }
    this.#sums.clear();
    await execute(commands.expire(key, keptSeconds));
  }
}

/** The steps of the last minutes, without the one that is under way. */
export async function readActivity(redis: Redis, minutes: number) {
  const count = (minutes * 60) / stepSeconds;
  const first = stepAt(Date.now()) - count * stepSeconds;
  const times = Array.from({ length: count }, (_, index) => first + index * stepSeconds);
  const commands = redis.pipeline(times.map((time) => ['hgetall', keys.activity(time)]));
  const steps = (await execute(commands)) as Record<string, string>[];
  const of = (queue: string): QueueActivity[] =>
    steps.map((step) => {
      const read = (measure: Measure) => Number(step[`${queue}:${measure}`] ?? 0);
      return { depth: read('depth'), jobs: read('jobs'), failures: read('failures'), waitedMs: read('waitedMs') };
    });
  return { times, of };
}
