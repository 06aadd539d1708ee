import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { isLocal } from '../auth/guards.ts';
import type { Dashboard } from '../dashboard.ts';
import { HttpError } from '../http-error.ts';
import { clusterState, databasesByCluster, historyOf, logsOf, namesByTeam } from '../zalando/clusters.ts';
import { configuration, controllerStatus, queueDump, workerStatus } from '../zalando/controller.ts';

const clusterSchema = z.object({ namespace: z.string(), name: z.string() });

/**
 * The read-only API of Zalando's operator, for scripts that were written against it. All of pgherd's queues appear as
 * its worker 0. Like the original it answers 500 for what does not exist.
 */
export function zalandoRoutes(app: FastifyInstance, dashboard: Dashboard): void {
  const { gate } = dashboard;
  const route = (path: string, answer: (request: FastifyRequest) => Promise<unknown>) =>
    app.get(path, async (request, reply) => {
      if (isLocal(request, request.socket.remoteAddress)) gate.demandRedis();
      else await (await gate.callerOf(request)).demandEverywhere('list');
      return reply.type('application/json').send(JSON.stringify(await answer(request)));
    });
  const clusterOf = (request: FastifyRequest) => clusterSchema.parse(request.params);

  // A probe, so open to all. Without the slash, the path is the process's own probe.
  app.get('/readyz/', (_request, reply) => {
    gate.demandRedis();
    return reply.type('application/json').send('"OK"');
  });
  route('/status', () => controllerStatus(dashboard));
  route('/config', () => configuration(dashboard));
  route('/databases', () => databasesByCluster(dashboard));

  route('/clusters', () => namesByTeam(dashboard));
  route('/clusters/:team', async (request) => {
    const { team } = z.object({ team: z.string() }).parse(request.params);
    const names = new Map(Object.entries(await namesByTeam(dashboard))).get(team);
    if (!names) throw new HttpError(500, `the team ${team} has no clusters`);
    return names;
  });
  route('/clusters/:namespace/:name', (request) => clusterState(dashboard, clusterOf(request)));
  route('/clusters/:namespace/:name/logs', (request) => logsOf(dashboard, clusterOf(request)));
  route('/clusters/:namespace/:name/history', (request) => historyOf(dashboard, clusterOf(request)));

  route('/workers/all/status', async () => ({ 0: await workerStatus(dashboard) }));
  route('/workers/all/queue', async () => ({ 0: await queueDump(dashboard) }));
  route('/workers/0/status', () => workerStatus(dashboard));
  route('/workers/0/queue', () => queueDump(dashboard));
  route('/workers/0/logs', () => logsOf(dashboard));
  route('/workers/*', async () => {
    throw new HttpError(500, 'there is only worker 0, with status, queue and logs');
  });
}
