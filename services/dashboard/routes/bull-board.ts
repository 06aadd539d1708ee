import { type FastifyInstance, fastify } from 'fastify';
import { type Queues, queueNames } from '../../../shared/queue/queues.ts';
import type { Dashboard } from '../dashboard.ts';
import { handOver } from '../hand-over.ts';

const prefix = '/queues';

/** The raw queues, read-only. Jobs name clusters of every namespace, so this takes the right to list them all. */
export function bullBoardRoutes(app: FastifyInstance, { gate, queues }: Dashboard): void {
  const serve = handOver(() => createBoard(queues));
  for (const path of [prefix, `${prefix}/*`]) {
    app.get(path, async (request, reply) => {
      await (await gate.callerOf(request)).demandEverywhere('list');
      await serve(request.raw, reply.raw);
      reply.hijack();
    });
  }
}

async function createBoard(queues: Queues): Promise<FastifyInstance> {
  const { createBullBoard } = await import('@bull-board/api');
  const { BullMQAdapter } = await import('@bull-board/api/bullMQAdapter');
  const { FastifyAdapter } = await import('@bull-board/fastify');
  const serverAdapter = new FastifyAdapter().setBasePath(prefix);
  createBullBoard({
    queues: queueNames.map((name) => new BullMQAdapter(queues.queue(name), { readOnlyMode: true })),
    serverAdapter,
    options: { uiConfig: { boardTitle: 'pgherd queues', miscLinks: [{ text: 'Back to pgherd', url: '/ui/queues' }] } },
  });
  const board = fastify();
  // Its page asks Google for fonts.
  board.addHook('onSend', async (_request, reply, payload) => {
    const isPage = typeof payload === 'string' && String(reply.getHeader('content-type')).startsWith('text/html');
    return isPage ? payload.replace(/<link href="https:[^>]*>/g, '') : payload;
  });
  await board.register(serverAdapter.registerPlugin(), { prefix });
  return board;
}
