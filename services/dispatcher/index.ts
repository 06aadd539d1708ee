import { followLog } from '../../shared/event-log/projection.ts';
import { consume } from '../../shared/queue/consumer.ts';
import { Queues } from '../../shared/queue/queues.ts';
import { persist } from '../../shared/runtime/retry.ts';
import type { Runtime, Service } from '../../shared/runtime/service.ts';
import { exposeFleet, exposeQueues, sampleDepths } from './metrics.ts';
import { Outbox } from './outbox.ts';

export function startDispatcher(runtime: Runtime): Service {
  const queues = new Queues(runtime.redis);
  const outbox = new Outbox(runtime, queues);
  exposeQueues(runtime, queues, () => outbox.fleet);
  exposeFleet(runtime, () => outbox.fleet);
  void sampleDepths(runtime, queues);
  const following = followLog(runtime.redis, outbox, runtime);
  const timers = consume(runtime, 'timers', 16, ({ ticket }) =>
    persist('enqueue a job that is due', () => queues.enqueue([ticket]), { log: runtime.log }),
  );
  return { isReady: () => outbox.loaded, stopped: Promise.all([following, timers]).then(() => queues.close()) };
}
