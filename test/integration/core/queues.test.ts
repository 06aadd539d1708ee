import { pino } from 'pino';
import { afterEach, expect, test } from 'vitest';
import { consume } from '../../../shared/queue/consumer.ts';
import { Queues } from '../../../shared/queue/queues.ts';
import { eventually, useHerd } from '../../support/herd.ts';

const herd = useHerd({ services: false });

const ticket = (name, priority = 0, kind = 'workload') => ({
  kind,
  cluster: { kind: 'postgresql', namespace: 'n', name, uid: name },
  priority,
  cause: 'test',
});

let stop;
function serve(queue, concurrency, handle) {
  const stopping = new AbortController();
  const stopped = consume(
    { redis: herd.redis, log: pino({ enabled: false }), signal: stopping.signal },
    queue,
    concurrency,
    handle,
  );
  stop = () => {
    stopping.abort();
    return stopped;
  };
}
afterEach(async () => {
  await stop?.();
  await herd.redis.flushall();
});

const drained = (queues) =>
  eventually(async () => (await queues.queue('workload').getJobCountByTypes('wait', 'prioritized', 'active')) === 0);

test.each(['succeeds', 'fails'])(
  'events during a run that %s coalesce into one follow-up, which does not run beside it',
  async (end) => {
    const queues = new Queues(herd.redis);
    const steps = [];
    let release;
    const released = new Promise((resolve) => {
      release = resolve;
    });
    serve('workload', 4, async () => {
      steps.push('start');
      await released;
      steps.push('end');
      if (end === 'fails') throw new Error('failed');
    });
    await queues.enqueue([ticket('a')]);
    await eventually(() => steps.length === 1);
    for (let i = 0; i < 5; i++) await queues.enqueue([ticket('a')]);
    release();
    await drained(queues);
    expect(steps).toEqual(['start', 'end', 'start', 'end']);
  },
);

test("a person's edit overtakes a sweep, even for a cluster that already waits in it", async () => {
  const queues = new Queues(herd.redis);
  await queues.enqueue(['a', 'b', 'c'].map((name, index) => ticket(name, 1000 + index)));
  await queues.enqueue([ticket('c'), ticket('d')]);
  const order = [];
  serve('workload', 1, async ({ ticket }) => order.push(ticket.cluster.name));
  await drained(queues);
  expect([order.slice(0, 2).sort(), order.slice(2)]).toEqual([
    ['c', 'd'],
    ['a', 'b'],
  ]);
});

test('a timer holds up no event, is replaced by the next, and can be cancelled', async () => {
  const queues = new Queues(herd.redis);
  const day = 86_400_000;
  await queues.setTimer(ticket('a'), 90 * day);
  await queues.setTimer(ticket('a'), day);
  await queues.enqueue([ticket('a')]);
  expect(await queues.queue('workload').getWaitingCount()).toBe(1);
  expect((await queues.queue('timers').getDelayed()).map(({ delay }) => delay)).toEqual([day]);
  await queues.cancelTimers('a', ['workload']);
  expect(await queues.queue('timers').getDelayedCount()).toBe(0);
});
