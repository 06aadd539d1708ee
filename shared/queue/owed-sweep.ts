import { randomUUID } from 'node:crypto';
import type { Redis } from 'ioredis';
import { keys } from '../event-log/keys.ts';

const deleteIfEqual = `if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end`;

/** Has the dispatcher run every job once more, in place of something that this release cannot read. */
export async function oweSweep(redis: Redis): Promise<void> {
  await redis.set(keys.sweepOwed, randomUUID());
}

/** Runs `sweep` if one is owed. A debt that arises meanwhile stays, since it may have swallowed one of these jobs. */
export async function settleSweep(redis: Redis, sweep: () => Promise<void>): Promise<void> {
  const debt = await redis.get(keys.sweepOwed);
  if (debt === null) return;
  await sweep();
  await redis.eval(deleteIfEqual, 1, keys.sweepOwed, debt);
}
