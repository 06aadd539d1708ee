import { createBullBoard } from '@bull-board/api';
import { BullMQAdapter } from '@bull-board/api/bullMQAdapter';
import { FastifyAdapter } from '@bull-board/fastify';
import { Queues, queueNames } from '../../shared/queue/queues.ts';
import { aborted } from '../../shared/runtime/retry.ts';
import type { Runtime, Service } from '../../shared/runtime/service.ts';

export async function startDashboard({ http, redis, signal }: Runtime): Promise<Service> {
  const queues = new Queues(redis);
  const serverAdapter = new FastifyAdapter().setBasePath('/queues');
  createBullBoard({
    queues: queueNames.map((name) => new BullMQAdapter(queues.queue(name), { readOnlyMode: true })),
    serverAdapter,
  });
  await http.register(serverAdapter.registerPlugin(), { prefix: '/queues' });
  return { isReady: () => true, stopped: aborted(signal).then(() => queues.close()) };
}
