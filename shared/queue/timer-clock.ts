import type { Redis } from 'ioredis';
import { keys } from '../event-log/keys.ts';

// BullMQ dates a delayed job by its sender's clock and starts it by its consumer's. Between skewed clocks a retry
// would come hours late, or at once and for ever. So the dispatcher notes how its clock differs from that of Redis,
// and workers date their timers by the dispatcher's.

const toleranceMs = 2000;

async function redisNow(redis: Redis): Promise<number> {
  const [seconds, microseconds] = await redis.time();
  return Number(seconds) * 1000 + Math.floor(Number(microseconds) / 1000);
}

/** The time on the clock that starts the timers. */
export async function timerClockNow(redis: Redis): Promise<number> {
  const [now, offset] = await Promise.all([redisNow(redis), redis.get(keys.timerClock)]);
  return offset === null ? Date.now() : now + Number(offset);
}

/** Declares this process's clock to be the one that starts the timers. True if that moves the timers that exist. */
export async function publishTimerClock(redis: Redis): Promise<boolean> {
  const askedAt = Date.now();
  const [now, stored] = await Promise.all([redisNow(redis), redis.get(keys.timerClock)]);
  const answeredAt = Date.now();
  // The true offset lies between these two, however long Redis took to answer.
  const [least, most] = [askedAt - now, answeredAt - now];
  const holds = Number(stored) >= least - toleranceMs && Number(stored) <= most + toleranceMs;
  if (stored === null || !holds) await redis.set(keys.timerClock, holds ? 0 : most);
  return !holds;
}
