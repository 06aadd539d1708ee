import { fileURLToPath } from 'node:url';
import cookie from '@fastify/cookie';
import files from '@fastify/static';
import { type FastifyInstance, fastify } from 'fastify';
import { Queues } from '../../shared/queue/queues.ts';
import type { Runtime } from '../../shared/runtime/service.ts';
import { Gate } from './auth/gate.ts';
import { objectionTo, securityHeaders } from './auth/guards.ts';
import type { Dashboard } from './dashboard.ts';
import { asHttpError, HttpError } from './http-error.ts';
import { Projections } from './projections.ts';
import { bullBoardRoutes } from './routes/bull-board.ts';
import { clusterRoutes } from './routes/cluster.ts';
import { fleetRoutes } from './routes/fleet.ts';
import { queueRoutes } from './routes/queues.ts';
import { replayRoute } from './routes/replay.ts';
import { sessionRoutes } from './routes/session.ts';
import { zalandoRoutes } from './routes/zalando.ts';

/** The build puts the pages beside the bundled server. */
const pages = fileURLToPath(new URL('ui', import.meta.url));

export async function createApp(runtime: Runtime): Promise<FastifyInstance> {
  const { settings, redis, log } = runtime;
  const app = fastify({ bodyLimit: 32 * 1024, routerOptions: { ignoreTrailingSlash: true, maxParamLength: 253 } });
  await app.register(cookie);

  app.addHook('onRequest', async (request, reply) => {
    // Set on the raw response, so that they hold for Bull Board too.
    for (const [name, value] of Object.entries(securityHeaders)) reply.raw.setHeader(name, value);
    const objection = objectionTo(request, settings.dashboardHosts);
    if (objection) throw new HttpError(403, objection);
  });
  app.setErrorHandler((thrown, request, reply) => {
    const { statusCode, message } = asHttpError(thrown);
    if (statusCode === 500) log.warn({ route: request.routeOptions.url, error: message }, 'a request failed');
    return reply.code(statusCode).send({ error: message });
  });
  app.setNotFoundHandler((_request, reply) => reply.code(404).send({ error: 'there is no such page' }));

  const dashboard: Dashboard = {
    ...runtime,
    gate: new Gate(runtime),
    projections: new Projections(redis),
    queues: new Queues(redis),
  };
  const groups = [sessionRoutes, fleetRoutes, clusterRoutes, queueRoutes, replayRoute, bullBoardRoutes, zalandoRoutes];
  for (const addRoutes of groups) addRoutes(app, dashboard);

  // The pages hold no data, and one of them is the way to sign in.
  await app.register(files, { root: `${pages}/assets`, prefix: '/ui/assets', index: false });
  for (const path of ['/ui', '/ui/*']) {
    app.get(path, (_request, reply) => reply.sendFile('index.html', pages, { cacheControl: false }));
  }
  app.get('/', (_request, reply) => reply.redirect('/ui/'));
  return app;
}
