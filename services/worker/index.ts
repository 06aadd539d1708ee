import type { JobKind } from '../../shared/contract/jobs.ts';
import { consume } from '../../shared/queue/consumer.ts';
import { Queues } from '../../shared/queue/queues.ts';
import type { Runtime, Service } from '../../shared/runtime/service.ts';
import { Processor } from './processor.ts';

/**
 * A few jobs at a time saturate the API server, and more only delay the edit that comes next. Jobs that talk to
 * database servers get many, so that a hundred unreachable servers cannot hold every slot. A deletion mostly
 * waits for its lists.
 */
const defaultConcurrency = 8;
const concurrencies: Partial<Record<JobKind, number>> = {
  'user-init': 128,
  'password-rotation': 128,
  workload: 32,
  deletion: 32,
};

export function startWorker(runtime: Runtime): Service {
  const { settings, redis } = runtime;
  const queues = new Queues(redis);
  const processor = new Processor(runtime, queues);
  const consumers = settings.queues.map((kind) => {
    const concurrency = settings.concurrency ?? concurrencies[kind] ?? defaultConcurrency;
    return consume(runtime, kind, concurrency, (delivery) => processor.process(delivery));
  });
  return { isReady: () => true, stopped: Promise.all(consumers).then(() => queues.close()) };
}
