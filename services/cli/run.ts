import { setMaxListeners } from 'node:events';
import { setFlagsFromString } from 'node:v8';
import type { KubeConfig } from '@kubernetes/client-node';
import { pino } from 'pino';
import manifest from '../../package.json' with { type: 'json' };
import { KubeClient } from '../../shared/kube/client.ts';
import { loadKubeConfig } from '../../shared/kube/kubeconfig.ts';
import { listen } from '../../shared/runtime/http.ts';
import { countKubeRequests, processMetrics } from '../../shared/runtime/metrics.ts';
import { connectRedis } from '../../shared/runtime/redis.ts';
import { aborted } from '../../shared/runtime/retry.ts';
import type { Service, StartService } from '../../shared/runtime/service.ts';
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
/**
 * A burst of jobs would open hundreds, at a handshake and 100 KB each, and be served no sooner. Each request of a sweep
 * that is at the API server slows down an edit's.
 */
const workerConnections = { usual: 48, bulk: 16 };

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
  let loaded: KubeConfig | undefined;
  const kubeConfig = () => (loaded ??= loadKubeConfig());

  const services: Service[] = [];
  for (const name of chosen) {
    const start = await starters[name]();
    const limits = name === 'worker' ? workerConnections : undefined;
    const clients: Record<string, KubeClient> = {};
    const kube = (lane: keyof typeof workerConnections = 'usual') =>
      (clients[lane] ??= new KubeClient(kubeConfig(), { onRequest, connections: limits?.[lane] }));
    const { signal } = stopping;
    services.push(await start({ settings, redis, metrics, kube, signal, log: log.child({ service: name }) }));
  }

  const address = await listen(settings.httpHost, settings.httpPort, {
    metrics,
    waitingFor: () => [
      ...(redis.status === 'ready' ? [] : ['Redis']),
      ...chosen.filter((_, index) => !services[index]?.isReady()),
    ],
    others: services.find(({ serve }) => serve)?.serve,
  });
  log.info({ services: chosen, address }, 'started');
  // Where memory looks plentiful, V8 lets garbage grow to three times what is in use. A changed flag voids the cached
  // code of Node's own modules, so this comes after the imports.
  setFlagsFromString('--heap-growing-percent=30');

  const stopped = Promise.all(services.map((service) => service.stopped));
  await Promise.race([aborted(stopping.signal), stopped]);
  log.info('stopping');
  // Without Redis there is nothing to hand back, and no command would ever return.
  await Promise.race([stopped, aborted(AbortSignal.timeout(redis.status === 'ready' ? shutdownMs : 1000))]);
  log.info('stopped');
  process.exit(0);
}
