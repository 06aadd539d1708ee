import type { Redis } from 'ioredis';
import type { QueueActivity } from '../contract/api.ts';
import { keys } from '../event-log/keys.ts';
import { execute } from '../runtime/redis.ts';
import { pause } from '../runtime/retry.ts';

// The last hour of the queues, for the dashboard's plots. The log cannot give it: jobs that change nothing are left out.

const stepSeconds = 5;
const maxPoints = 60;
const keptSeconds = 3720;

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

/** The last minutes as points of several steps each, without the point that is under way. */
export async function readActivity(redis: Redis, minutes: number) {
  const stepsPerPoint = Math.ceil((minutes * 60) / stepSeconds / maxPoints);
  const pointSeconds = stepsPerPoint * stepSeconds;
  const end = Math.floor(Date.now() / 1000 / pointSeconds) * pointSeconds;
  const count = Math.floor((minutes * 60) / pointSeconds);
  const times = Array.from({ length: count }, (_, index) => end - (count - index) * pointSeconds);
  const commands = redis.pipeline();
  for (let time = end - count * pointSeconds; time < end; time += stepSeconds) commands.hgetall(keys.activity(time));
  const steps = (await execute(commands)) as Record<string, string>[];
  const of = (queue: string) =>
    times.map((_, index) => merged(queue, steps.slice(index * stepsPerPoint, (index + 1) * stepsPerPoint)));
  return { pointSeconds, times, of };
}

function merged(queue: string, steps: Record<string, string>[]): QueueActivity {
  const values = (measure: Measure) => steps.map((step) => Number(step[`${queue}:${measure}`] ?? 0));
  const sum = (measure: Measure) => values(measure).reduce((total, value) => total + value, 0);
  return {
    depth: Math.max(...values('depth')),
    jobs: sum('jobs'),
    failures: sum('failures'),
    waitedMs: sum('waitedMs'),
  };
}
