import { setMaxListeners } from 'node:events';
import { fastify } from 'fastify';
import { pino } from 'pino';
import manifest from '../../package.json' with { type: 'json' };
import { KubeClient, loadKubeConfig } from '../../shared/kube/client.ts';
import { countKubeRequests, processMetrics } from '../../shared/runtime/metrics.ts';
import { connectRedis } from '../../shared/runtime/redis.ts';
import { aborted } from '../../shared/runtime/retry.ts';
import type { Runtime, Service, StartService } from '../../shared/runtime/service.ts';
import { readSettings } from '../../shared/runtime/settings.ts';
import { type ServiceName, serviceNames } from './service-names.ts';

const starters: Record<ServiceName, () => Promise<StartService>> = {
  watcher: async () => (await import('../watcher/index.ts')).startWatcher,
  dispatcher: async () => (await import('../dispatcher/index.ts')).startDispatcher,
  worker: async () => (await import('../worker/index.ts')).startWorker,
  dashboard: async () => (await import('../dashboard/index.ts')).startDashboard,
};

/** Kubernetes kills a pod 30 s after it asked it to stop. Jobs that outlast this go to another worker. */
const shutdownMs = 20_000;

/** Runs the named services, or all, in this process until it is told to stop. */
export async function run(names: ServiceName[]): Promise<void> {
  const settings = readSettings(process.env);
  const log = pino({
    level: settings.logLevel,
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
  });
  const stopping = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stopping.abort());
  setMaxListeners(0);

  const chosen = serviceNames.filter((name) => names.length === 0 || names.includes(name));
  // BullMQ adds to the limit for each queue, which would turn 0, for none, into 3.
  const redis = connectRedis(settings.redisUrl, log).setMaxListeners(100);
  const metrics = processMetrics(redis, { version: manifest.version, services: chosen.join(',') });
  const onRequest = countKubeRequests(metrics);
  let kube: KubeClient | undefined;
  const runtime: Runtime = {
    settings,
    log,
    redis,
    metrics,
    kube: () => (kube ??= new KubeClient(loadKubeConfig(), { onRequest })),
    http: fastify({ forceCloseConnections: true }),
    signal: stopping.signal,
  };
  const { http } = runtime;

  const services: Service[] = [];
  for (const name of chosen) {
    const start = await starters[name]();
    services.push(await start({ ...runtime, log: log.child({ service: name }) }));
  }

  http.get('/metrics', async (_request, reply) => reply.type(metrics.contentType).send(await metrics.metrics()));
  http.get('/healthz', async () => 'ok');
  http.get('/readyz', async (_request, reply) => {
    const waitingFor = [
      ...(redis.status === 'ready' ? [] : ['Redis']),
      ...chosen.filter((_, index) => !services[index]?.isReady()),
    ];
    return waitingFor.length === 0 ? 'ok' : reply.code(503).send(`waiting for ${waitingFor.join(', ')}`);
  });
  const address = await http.listen({ host: settings.httpHost, port: settings.httpPort });
  log.info({ services: chosen, address }, 'started');

  const stopped = Promise.all(services.map((service) => service.stopped));
  await Promise.race([aborted(stopping.signal), stopped]);
  log.info('stopping');
  // Without Redis there is nothing to hand back, and no command would ever return.
  await Promise.race([stopped, aborted(AbortSignal.timeout(redis.status === 'ready' ? shutdownMs : 1000))]);
  log.info('stopped');
  process.exit(0);
}
