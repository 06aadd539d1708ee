import type { FastifyInstance } from 'fastify';
import { type QueuesAnswer, queuesQuerySchema } from '../../../shared/contract/api.ts';
import { jobKinds } from '../../../shared/contract/jobs.ts';
import { readActivity } from '../../../shared/queue/activity.ts';
import { depthOf, oldestWaitMs } from '../../../shared/queue/depth.ts';
import type { Queues } from '../../../shared/queue/queues.ts';
import type { Dashboard } from '../dashboard.ts';

export function queueRoutes(app: FastifyInstance, { gate, redis, queues }: Dashboard): void {
  app.get('/api/queues', async (request): Promise<QueuesAnswer> => {
    await (await gate.callerOf(request)).demandEverywhere('list');
    const { minutes } = queuesQuerySchema.parse(request.query);
    const [activity, workers] = await Promise.all([readActivity(redis, minutes), liveWorkers(queues)]);
    const rows = jobKinds.map(async (name) => ({
      name,
      ...(await depthOf(queues.queue(name))),
      oldestMs: await oldestWaitMs(queues.queue(name)),
      workers: workers.filter((worker) => worker.queues.includes(name)).length,
      activity: activity.of(name),
    }));
    return { pointSeconds: activity.pointSeconds, times: activity.times, queues: await Promise.all(rows), workers };
  });
}

/** From Redis' list of clients, where BullMQ names a worker's connection `<queue>:w:<worker>`. */
async function liveWorkers(queues: Queues): Promise<QueuesAnswer['workers']> {
  const clients = await Promise.all(jobKinds.map((kind) => queues.queue(kind).getWorkers()));
  const workers = new Map<string, QueuesAnswer['workers'][number]>();
  for (const { name: queue, rawname, addr = '', age } of clients.flat()) {
    const name = rawname?.split(':w:')[1];
    if (!name || !queue) continue;
    const worker = workers.getOrInsert(name, {
      name,
      address: addr.replace(/:\d+$/, ''),
      connectedSeconds: Number(age),
      queues: [],
    });
    worker.queues.push(queue);
  }
  return [...workers.values()].sort((a, b) => a.name.localeCompare(b.name));
}
