import type { Queue } from 'bullmq';
import type { QueueDepth } from '../contract/api.ts';

export async function depthOf(queue: Queue): Promise<QueueDepth> {
  const counts = await queue.getJobCounts('waiting', 'prioritized', 'active', 'delayed');
  const { waiting = 0, prioritized = 0, active = 0, delayed = 0 } = counts;
  return { waiting: waiting + prioritized, active, delayed };
}

/** The longest wait among the jobs at either end of the queue. Finding the very oldest would mean reading them all. */
export async function oldestWaitMs(queue: Queue): Promise<number> {
  const ends = await Promise.all([true, false].map((first) => queue.getJobs(['waiting', 'prioritized'], 0, 0, first)));
  return Math.max(0, ...ends.flat().map((job) => (job ? Date.now() - job.timestamp - job.delay : 0)));
}
