import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { test } from 'vitest';
import { resources } from '../../shared/kube/resources.ts';
import { eventually } from '../support/eventually.ts';
import { annotateService, deleteChild, serviceKey, toggleUser } from './support/edits.ts';
import { startStack } from './support/stack.ts';
import { externalTenant } from './support/tenant.ts';
import { startWebhook } from './support/webhook.ts';

async function converged(context, options?) {
  const stack = await startStack(context, options);
  const shop = await externalTenant(stack, 'shop').create();
  await stack.observer.converged();
  return { stack, shop, expect: context.expect };
}

const annotationPath = (key: string) => `/metadata/annotations/${key.replace('/', '~1')}`;
const serviceWrites = (writes: string[]) => writes.filter((write) => write.includes('/services/'));

test.concurrent('a webhook that overrides a field is reported and not fought, and the field follows once it goes', async (context) => {
  const { stack, shop, expect } = await converged(context, { config: { repair_period: '2s' } });
  const remove = await startWebhook(stack, () => [
    { op: 'add', path: annotationPath(serviceKey), value: randomUUID() },
  ]);
  const warning = `an admission webhook or policy overrides metadata.annotations.${serviceKey} of Service shop`;
  // The API server takes a moment to learn of a webhook.
  await eventually(async () => {
    await annotateService(shop);
    expect((await shop.cluster.ready()).status.warnings).toEqual([warning]);
  });

  await stack.idle();
  // Each look at the Service ends in a dry run.
  let trials = 0;
  stack.kubeProxy.intercept(({ method, isWrite }) => void (method === 'PATCH' && !isWrite && trials++));
  await stack.observer.expectNoWrites(() => eventually(() => trials >= 2).then(() => stack.idle()));
  expect(stack.observer.violations).toEqual([]);

  await remove();
  expect(await stack.observer.atRest()).toEqual([]);
  expect((await shop.cluster.get()).status.warnings).toBeUndefined();
});

/** Each starts a fight over the Service, and returns its end. */
const opponents = {
  async 'a controller that reverts a field'(stack, shop) {
    let fighting = true;
    const reverting = (async () => {
      for (; fighting; await sleep(50))
        await stack.kube.patch(resources.Service, shop.key, { metadata: { annotations: { [serviceKey]: 'mine' } } });
    })();
    return () => {
      fighting = false;
      return reverting;
    };
  },
  async "a webhook that spoils pgherd's own marker"(stack, shop) {
    const spoil = () => [{ op: 'add', path: annotationPath('pgherd.io/applied'), value: randomUUID() }];
    const remove = await startWebhook(stack, spoil);
    await eventually(async () => {
      const { metadata } = await stack.kube.patch(resources.Service, shop.key, {
        metadata: { labels: { poke: randomUUID() } },
      });
      return metadata.annotations['pgherd.io/applied'].includes('-');
    });
    return remove;
  },
};

test.concurrent.for(Object.keys(opponents))('%s is reported, and fought ever more slowly', async (name, context) => {
  const { stack, shop, expect } = await converged(context);
  await annotateService(shop);
  await stack.observer.converged();
  const end = await opponents[name](stack, shop);
  await shop.cluster.condition('Stalled', { reason: 'Contested', message: expect.stringContaining('Service shop') });

  const writes = stack.observer.followWrites();
  const began = performance.now();
  await sleep(4000);
  // The holds last at least 0.75, 1.5, 3 ... seconds, so a slow machine only lowers the count.
  const allowed = 1 + Math.log2(1 + (performance.now() - began) / 750);
  expect(serviceWrites(await writes()).length).toBeLessThanOrEqual(allowed);

  await end();
  expect(await stack.observer.atRest()).toEqual([]);
});

test.concurrent('in a terminating namespace the refusals are shown, credentials hold, and deletion ends', async (context) => {
  const { stack, shop, expect } = await converged(context);
  await stack.kube.delete(
    resources.Namespace,
    (await stack.kube.get(resources.Namespace, { name: stack.namespace })).metadata,
  );
  // The API server takes a moment to learn of it.
  const tryCreating = () => stack.kube.create(resources.ConfigMap, { metadata: shop.key }, { dryRun: true });
  await eventually(() => expect(tryCreating()).rejects.toThrow('is being terminated'));
  // No controller empties it here, so the test does, in the least helpful order.
  await deleteChild(shop, resources.Service);
  await toggleUser(shop, shop.role('late'));
  const message = expect.stringContaining('is being terminated');
  await shop.cluster.condition('ServicesReady', { status: 'False', message });
  await shop.cluster.condition('UsersReady', { status: 'False', message });
  await stack.observer.tryLogins();

  await shop.delete();
  expect(await stack.observer.atRest()).toEqual([]);
});
