import { setTimeout as sleep } from 'node:timers/promises';
import { test } from 'vitest';
import { resources } from '../../shared/kube/resources.ts';
import { editFleet, populate } from './support/campaign.ts';
import { spread } from './support/figures.ts';
import { seeded } from './support/random.ts';
import { startStack } from './support/stack.ts';
import { managedTenant } from './support/tenant.ts';

const minutes = Number(process.env.SOAK_MINUTES ?? 0);
const megabytes = (bytes: string | undefined) => Number((Number(bytes) / 2 ** 20).toFixed(1));

async function sample({ processes, redis }) {
  const figures = {
    'Redis, MB': megabytes(/used_memory:(\d+)/.exec(await redis.info('memory'))?.[1]),
    'Redis, keys': (await redis.keys('*')).filter((key) => !key.startsWith('pgherd:activity:')).length,
  };
  for (const { name, url } of processes) {
    const metrics = await (await fetch(`${url}/metrics`)).text();
    const read = (metric: string) => new RegExp(`^${metric}\\S* (\\S+)`, 'm').exec(metrics)?.[1];
    figures[`${name}, resident MB`] = megabytes(read('process_resident_memory_bytes'));
    figures[`${name}, heap MB`] = megabytes(read('nodejs_heap_size_used_bytes'));
  }
  return figures;
}

/** A cluster that comes and goes must leave nothing behind in any process. */
async function passThrough(stack, name: string) {
  const tenant = await managedTenant(stack, name).create();
  await tenant.annotate({ 'pgherd.io/delete-data': 'true' });
  await tenant.cluster.ready();
  await tenant.cluster.delete();
  stack.tenants.splice(stack.tenants.indexOf(tenant), 1);
}

/** No controller expires them here. */
function expireEvents({ kube, namespace }) {
  return kube.request({ method: 'DELETE', path: `/api/v1/namespaces/${namespace}/${resources.Event.plural}` });
}

test.runIf(minutes > 0)(
  'memory stays flat under steady edits',
  { timeout: (minutes + 10) * 60_000 },
  async (context) => {
    // A short history, so that the log reaches its limit early in the run.
    const env = { PGHERD_HISTORY_EVENTS: '2000' };
    const stack = await startStack(context, {
      env,
      processes: [['watcher'], ['dispatcher'], ['worker'], ['dashboard']],
    });
    await populate(stack);
    const random = seeded('soak');
    const began = performance.now();
    const thirds = [[], [], []];
    let [rounds, edits] = [0, 0];
    for (let elapsed = 0; elapsed < 1; elapsed = (performance.now() - began) / (minutes * 60_000)) {
      const [made] = await Promise.all([
        editFleet(stack, random),
        passThrough(stack, `passing${rounds++}`),
        sleep(10_000),
      ]);
      edits += made;
      context.expect(await stack.observer.atRest()).toEqual([]);
      await expireEvents(stack);
      thirds[Math.floor(elapsed * 3)].push(await sample(stack));
    }

    const medians = (name: string) => thirds.map((samples) => spread(samples.map((figures) => figures[name])).median);
    const table = Object.fromEntries(Object.keys(thirds[0][0]).map((name) => [name, medians(name)]));
    console.log(
      `${edits} edits, and ${rounds} clusters created and deleted. Medians of each third of ${minutes} minutes:`,
    );
    console.table(table);
    // The first third is for warming up. A heap's size swings between collections.
    for (const [name, [, middle, last]] of Object.entries(table))
      context.expect(last, name).toBeLessThan(middle * (name.includes('heap') ? 1.3 : 1.15));
  },
);
