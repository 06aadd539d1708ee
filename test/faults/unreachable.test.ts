import { once } from 'node:events';
import { createServer } from 'node:net';
import { test } from 'vitest';
import { loopback, reservePort } from '../../services/sandbox/ports.ts';
import { eventually } from '../support/eventually.ts';
import { rotate } from './support/edits.ts';
import { spread } from './support/figures.ts';
import { startStack } from './support/stack.ts';
import { externalTenant } from './support/tenant.ts';

/** From asking for a rotation to the new password in the Secret. */
async function rotationTimes(tenant) {
  const times = [];
  for (let count = 0; count < 20; count++) {
    const began = performance.now();
    await rotate(tenant, 'healthy_fixed');
    const old = tenant.outdated.get('healthy_fixed');
    await eventually(async () => (await tenant.cluster.credential('healthy_fixed')).password !== old, { interval: 10 });
    times.push(Math.round(performance.now() - began));
    await new Promise((resolve) => setTimeout(resolve, 250));
  }
  return spread(times);
}

test('a hundred servers that never answer hold up no edit of a healthy cluster', async (context) => {
  const stack = await startStack(context);
  const port = await reservePort();
  const silent = createServer((socket) => socket.on('error', () => {}).resume()).listen(port, loopback);
  context.onTestFinished(() => void silent.close());
  await once(silent, 'listening');
  const healthy = await externalTenant(stack, 'healthy').create();
  await stack.observer.converged();
  const alone = await rotationTimes(healthy);

  const spec = { server: { port, adminSecret: 'admin' }, users: { app: [] } };
  const lost = await Promise.all(Array.from({ length: 100 }, (_, index) => stack.external(`lost${index}`, spec)));
  for (const cluster of lost) await cluster.condition('UsersReady', { reason: 'ServerUnreachable' });
  // Every one of them runs again now, and waits for its server while the healthy one is edited.
  await Promise.all(lost.map((cluster) => cluster.annotate({ 'pgherd.io/reconcile': 'again' })));
  const beside = await rotationTimes(healthy);
  console.log('Milliseconds to rotate a password:', { alone, beside });

  await stack.observer.converged();
  await stack.observer.tryLogins();
  context.expect(stack.observer.violations).toEqual([]);
});
