import type { FastifyInstance } from 'fastify';
import { aborted } from '../../shared/runtime/retry.ts';
import type { Runtime, Service } from '../../shared/runtime/service.ts';
import { handOver } from './hand-over.ts';

/** Serves every path that the process has no route for. Until somebody asks for one, it costs nothing. */
export function startDashboard(runtime: Runtime): Service {
  const serve = handOver(async (): Promise<FastifyInstance> => (await import('./app.ts')).createApp(runtime));
  return { serve, isReady: () => true, stopped: aborted(runtime.signal) };
}
