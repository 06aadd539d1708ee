import type { FastifyInstance } from 'fastify';
import pLimit from 'p-limit';
import type { ReplayAnswer } from '../../../shared/contract/api.ts';
import { rebuildProjections } from '../../../shared/event-log/rebuild.ts';
import type { Dashboard } from '../dashboard.ts';

export function replayRoute(app: FastifyInstance, { gate, redis }: Dashboard): void {
  // Each replay holds a copy of the fleet.
  const inTurn = pLimit(1);
  app.post('/api/replay', async (request): Promise<ReplayAnswer> => {
    const caller = await gate.callerOf(request);
    await caller.demandEverywhere('patch');
    return inTurn(() => rebuildProjections(redis, caller.name));
  });
}
