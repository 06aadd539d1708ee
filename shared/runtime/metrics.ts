import { getHeapStatistics } from 'node:v8';
import type { Redis } from 'ioredis';
import { Counter, Gauge, Registry } from 'prom-client';
import { aborted } from './retry.ts';

type Sample<Label extends string> = [labels: Record<Label, string>, value: number];

/** A scrape must answer while Redis is down or frozen, since that is when it matters. */
const readTimeoutMs = 3000;

/** A gauge that is read at each scrape. If it cannot be read it is left out, which is truer than an old value. */
export function sampledGauge<Label extends string = never>(
  registry: Registry,
  options: { name: string; help: string; labelNames?: Label[] },
  read: () => Sample<Label>[] | Promise<Sample<Label>[]>,
): void {
  new Gauge<Label>({
    ...options,
    registers: [registry],
    async collect() {
      const samples = await Promise.race([read(), aborted(AbortSignal.timeout(readTimeoutMs))]).catch(() => {});
      this.reset();
      this.remove({});
      for (const [labels, value] of samples ?? []) this.set(labels, value);
    },
  });
}

/** What every process reports. prom-client's own defaults would wake it a hundred times a second. */
export function processMetrics(redis: Redis, about: { version: string; services: string }): Registry {
  const registry = new Registry();
  const gauge = (name: string, help: string, read: () => number) =>
    sampledGauge(registry, { name, help }, () => [[{}, read()]]);
  gauge('pgherd_redis_up', 'Whether this process is connected to Redis.', () => Number(redis.status === 'ready'));
  gauge('process_resident_memory_bytes', 'Resident memory.', () => process.memoryUsage.rss());
  gauge('nodejs_heap_size_used_bytes', 'JavaScript heap in use.', () => getHeapStatistics().used_heap_size);
  gauge('process_start_time_seconds', 'When the process started.', () => Math.round(performance.timeOrigin / 1000));
  sampledGauge(
    registry,
    {
      name: 'pgherd_build_info',
      help: 'The release and the services of this process.',
      labelNames: ['version', 'services'],
    },
    () => [[about, 1]],
  );
  new Counter({
    name: 'process_cpu_seconds_total',
    help: 'User and system CPU time.',
    registers: [registry],
    collect() {
      const { user, system } = process.cpuUsage();
      this.reset();
      this.inc((user + system) / 1e6);
    },
  });
  return registry;
}

/** Returns the transport's `onRequest`. */
export function countKubeRequests(registry: Registry): (method: string, status: number) => void {
  const requests = new Counter({
    name: 'pgherd_kubernetes_requests_total',
    help: 'Requests to the Kubernetes API. The code is 0 where no answer came.',
    labelNames: ['method', 'code'],
    registers: [registry],
  });
  return (method, code) => requests.inc({ method, code });
}
