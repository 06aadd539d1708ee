import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { Fleet, range } from '../fleet.ts';
import { startPgherd } from '../operators.ts';
import { Stack } from '../stack.ts';
import { timeFleetFeatures } from './fleet-features.ts';

/** V8 gives memory back with a few full collections in the half minute after a burst of work. */
const settleSeconds = 30;
const restSeconds = 24;

/** A tenth of the fleet, the fleet, and ten times the fleet. */
export async function scaleSuite(options, record) {
  const sizes = [options.clusters / 10, options.clusters, options.clusters * 10];
  for (const size of range(options.repeats).flatMap(() => sizes)) {
    await Stack.with(options, async (stack) => {
      const operator = await startPgherd(stack);
      const fleet = await Fleet.of(stack, size);
      const emptyBytes = await redisBytes(operator);
      const created = await stack.measure(operator, () => fleet.create());
      const redisKBPerCluster = ((await redisBytes(operator)) - emptyBytes) / size / 1024;
      record(`Scale: create ${size}`, 'pgherd', { ...created, redisKBPerCluster });

      await sleep(settleSeconds * 1000);
      const [before, cpu] = [await stack.requests(), operator.cpuSeconds()];
      await sleep(restSeconds * 1000);
      const percentOfCore = (100 * (operator.cpuSeconds() - cpu)) / restSeconds;
      const writes = (await stack.requests()).writes - before.writes;
      record(`Scale: ${size} at rest`, 'pgherd', { writes, percentOfCore, residentMB: operator.residentMB() });
      await timeFleetFeatures(stack, operator, fleet, record);
    });
  }
}

async function redisBytes({ redis: { url } }) {
  const redis = new Redis(url);
  const bytes = Number((await redis.info('memory')).match(/used_memory:(\d+)/)[1]);
  redis.disconnect();
  return bytes;
}
