import type { Redis } from 'ioredis';
import { startOfLog } from '../domain/fleet.ts';
import { keys } from '../event-log/keys.ts';
import { lastEntryId } from '../event-log/log.ts';
import { execute } from '../runtime/redis.ts';
import { queueNames } from './queues.ts';

/** Whether every event is dispatched and no job waits or runs, at one instant. Timers that are not due do not count. */
export async function isIdle(redis: Redis): Promise<boolean> {
  const last = await lastEntryId(redis);
  const busyKeys = queueNames.flatMap((name) =>
    ['wait', 'prioritized', 'active'].map((state) => `${keys.queuePrefix}:${name}:${state}`),
  );
  const [dispatched, busy] = await execute(
    redis
      .multi()
      .get(keys.dispatched)
      .exists(keys.sweepOwed, ...busyKeys),
  );
  return (dispatched ?? startOfLog) === last && busy === 0 && (await lastEntryId(redis)) === last;
}
