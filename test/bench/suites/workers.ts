import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { writeKubeconfig } from '../../../services/sandbox/kubernetes.ts';
import { createExternal, externalLogins, secretSuffix } from '../external.ts';
import { inParallel, range } from '../fleet.ts';
import { Judge } from '../judge.ts';
import { startPgherd } from '../operators.ts';
import { Stack } from '../stack.ts';

const addedRoundTripMs = 20;
const clusters = 100;

/** Every cluster gets a user. Workers take one job per queue at a time, and reach the API and SQL through a delay. */
export async function workersSuite(options, record) {
  for (const _ of range(options.repeats)) {
    for (const workers of [1, 4]) {
      await Stack.with(options, async (stack) => {
        const measured = await addUsers(stack, workers);
        record(`Workers: a user on each of ${clusters} servers' manifests, by ${workers}`, 'pgherd', {
          ...measured,
          perSecond: clusters / measured.seconds,
        });
      });
    }
  }
}

async function addUsers(stack, workers) {
  const { kubernetes, dir } = stack;
  const postgres = await stack.startPostgres();
  const sqlPort = await delayed(stack, postgres.port);
  const apiPort = await delayed(stack, Number(new URL(kubernetes.url).port));
  const KUBECONFIG = join(dir, 'delayed.kubeconfig');
  writeKubeconfig(KUBECONFIG, { ...kubernetes, url: `https://127.0.0.1:${apiPort}` });

  const operator = await startPgherd(stack, { services: ['watcher', 'dispatcher'] });
  await Promise.all(range(workers).map(() => operator.addPgherd(['worker'], { KUBECONFIG, PGHERD_CONCURRENCY: '1' })));
  const judge = await Judge.watching(stack, ['Secret']);
  const names = range(clusters).map((index) => `db-${index}`);
  const patches = await inParallel(names, (name) => createExternal(stack, name, sqlPort));
  const measured = await stack.measure(operator, async () => {
    await inParallel(range(clusters), (index) => patches[index]({ spec: { users: { [`user${index}`]: [] } } }));
    await judge.until(names.map((name, index) => `Secret/user${index}.${secretSuffix(name)}`));
  });
  for (const [index, name] of names.entries()) await externalLogins(stack, judge, name, postgres).logIn(`user${index}`);
  return measured;
}

/** A port that leads to `port`, half of the added round trip later in each direction. */
async function delayed(stack, port) {
  const relay = (from, to) => {
    from.setNoDelay().on('data', (chunk) => setTimeout(() => to.write(chunk), addedRoundTripMs / 2));
    from.on('error', () => {}).on('close', () => setTimeout(() => to.end(), addedRoundTripMs / 2));
  };
  const server = createServer((client) => {
    const upstream = connect(port, '127.0.0.1');
    relay(client, upstream);
    relay(upstream, client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  stack.afterwards(() => void server.close());
  return server.address().port;
}
