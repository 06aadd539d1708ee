import { renameSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { test } from 'vitest';
import { run } from '../../services/sandbox/programs.ts';
import { keys } from '../../shared/event-log/keys.ts';
import { lastEntryId } from '../../shared/event-log/log.ts';
import { resources } from '../../shared/kube/resources.ts';
import { Queues } from '../../shared/queue/queues.ts';
import { eventually } from '../support/eventually.ts';
import { eventsAfter, followHistory } from '../support/history.ts';
import { annotateAll, annotateService, deleteChild, rotate } from './support/edits.ts';
import { holdRequest, wakeAndStop } from './support/holds.ts';
import { skewedBy, startStack } from './support/stack.ts';
import { externalTenant, managedTenant } from './support/tenant.ts';

// Faults that do their harm only at one moment, which a random run would rarely hit.

async function converged(stack, ...tenants) {
  await Promise.all(tenants.map((tenant) => tenant.create()));
  await stack.observer.converged();
  await stack.idle();
  return tenants;
}

const external = (stack, ...names: string[]) => converged(stack, ...names.map((name) => externalTenant(stack, name)));
const credentialsOf = (tenants) =>
  Promise.all(tenants.flatMap((tenant) => tenant.users.map((user) => tenant.cluster.credential(user))));

test.concurrent('a worker that wakes after later rotations, edits and a deletion undoes none of them', async (context) => {
  const stack = await startStack(context, { processes: [['watcher', 'dispatcher'], ['worker']] });
  const [staging, fixed, dated, edited, deleted] = await external(
    stack,
    'staging',
    'fixed',
    'dated',
    'edited',
    'deleted',
  );
  const rotateAll = () =>
    Promise.all([rotate(staging, 'staging_fixed'), rotate(fixed, 'fixed_fixed'), rotate(dated, 'dated_dated')]);
  const holds = [
    holdRequest(stack, 'POST', 'staging.pending'),
    holdRequest(stack, 'PATCH', fixed.secretName('fixed_fixed')),
    holdRequest(stack, 'PATCH', dated.secretName('dated_dated')),
    holdRequest(stack, 'GET', 'services/edited'),
    holdRequest(stack, 'GET', 'services/deleted'),
  ];
  await Promise.all([rotateAll(), annotateService(edited), annotateService(deleted)]);
  await Promise.all(holds.map((hold) => hold.reached()));
  const [frozen] = stack.running('worker');
  frozen.signal('SIGSTOP');

  await Promise.all([stack.start(['worker']), deleted.delete()]);
  await stack.observer.converged();
  await Promise.all([rotateAll(), annotateService(edited)]);
  await stack.observer.converged();
  const latest = await credentialsOf([staging, fixed, dated]);

  await Promise.all(holds.map((hold) => hold.release()));
  await wakeAndStop(frozen);
  await stack.observer.tryLogins();
  context.expect(await stack.observer.atRest()).toEqual([]);
  context.expect(await credentialsOf([staging, fixed, dated])).toEqual(latest);
});

test.concurrent('a job that outlives its lock in a flush does not have the last word', async (context) => {
  const stack = await startStack(context);
  const [shop] = await external(stack, 'shop');
  const hold = holdRequest(stack, 'GET', 'services/shop');
  await annotateAll(shop);
  await hold.reached();
  const lost = (await eventsAfter(stack.redis)).map(({ id }) => id);
  await stack.redis.flushall();
  await annotateAll(shop);
  await stack.observer.converged();
  await hold.release();
  // No queue knows of the job any more, so only its entry in the log shows that it is over.
  const isItsEntry = ({ job, cause }) => job === 'service-reconcile' && lost.includes(cause);
  await eventually(async () => (await eventsAfter(stack.redis)).some(isItsEntry));
  context.expect(await stack.observer.atRest()).toEqual([]);
});

test.concurrent('a job that is under way when its manifest is deleted leaves no child behind', async (context) => {
  const stack = await startStack(context);
  const [shop] = await external(stack, 'shop');
  const { cluster } = shop;
  const hold = holdRequest(stack, 'PATCH', 'services/shop');
  await deleteChild(shop, resources.Service);
  await hold.reached();
  const history = await followHistory(stack.redis);
  await shop.delete();
  await eventually(async () => (await history.jobKinds()).includes('deletion'));
  await hold.release();
  await stack.idle();
  context.expect(await stack.observer.atRest()).toEqual([]);
  await eventually(async () => context.expect(await stack.redis.exists(keys.reports(cluster.uid))).toBe(0));
});

test.concurrent('a child that comes and goes while its kind is unwatched is made again', async (context) => {
  const stack = await startStack(context);
  const unblind = stack.kubeProxy.intercept(({ path }) => (path.endsWith('/services') ? 403 : undefined));
  stack.kubeProxy.cutWatches();
  const [shop] = await external(stack, 'shop');
  await deleteChild(shop, resources.Service);
  unblind();
  context.expect(await stack.observer.atRest()).toEqual([]);
});

test.concurrent('manifests that are recreated while pgherd is down keep their credentials and data', async (context) => {
  const stack = await startStack(context);
  const shop = externalTenant(stack, 'shop', { databases: { shop: 'shop_fixed' } });
  const tenants = await converged(stack, shop, managedTenant(stack, 'ledger'));
  for (const tenant of tenants) await stack.observer.bystanders.surround(tenant);
  const before = await credentialsOf(tenants);
  const [pgherd] = stack.processes;
  await pgherd.stop();
  for (const tenant of tenants) await tenant.delete({ force: true }).then(() => tenant.create());
  await pgherd.start();
  context.expect(await stack.observer.atRest({ reconcile: true })).toEqual([]);
  context.expect(await credentialsOf(tenants)).toEqual(before);
});

/** Takes a copy of the server. The result kills the server and puts the copy, which has missed all since, in its place. */
async function laggingReplica({ bin, postgres }) {
  const { uid, gid } = statSync(postgres.dataDir);
  const copy = join(dirname(postgres.dataDir), 'replica');
  const source = ['--host', postgres.host, '--port', String(postgres.port), '--username', postgres.user];
  const options = { uid, gid, cwd: '/', env: { PGPASSWORD: postgres.password } };
  await run(join(bin, 'pg_basebackup'), [...source, '--pgdata', copy, '--checkpoint=fast', '--no-sync'], options);
  return async () => {
    await postgres.kill();
    rmSync(postgres.dataDir, { recursive: true });
    renameSync(copy, postgres.dataDir);
    await postgres.start();
  };
}

test.concurrent.for([
  { admin: 'a superuser', limitedAdmin: false },
  { admin: 'a limited administrator', limitedAdmin: true },
])('rotations that a failover loses are repaired by $admin', async ({ limitedAdmin }, context) => {
  const stack = await startStack(context, { limitedAdmin, config: { repair_period: '5s' } });
  const [midway, finished] = await external(stack, 'midway', 'finished');
  const failOver = await laggingReplica(stack);
  const rotateBoth = (tenant) => Promise.all(tenant.users.map((user) => rotate(tenant, user)));
  await rotateBoth(finished);
  await stack.observer.converged();
  const hold = holdRequest(stack, 'PATCH', 'secrets/midway-');
  await rotateBoth(midway);
  await hold.reached();

  // What the replica has missed cannot work until pgherd has looked again.
  for (const tenant of [midway, finished]) for (const user of tenant.users) tenant.excused.add(user);
  await failOver();
  await hold.release();
  context.expect(await stack.observer.atRest({ reconcile: true })).toEqual([]);
});

test.concurrent.for([
  { clock: 'ahead of', skewMs: 3_600_000 },
  { clock: 'behind', skewMs: -3_600_000 },
])("timers keep their time when the worker's clock is an hour $clock the dispatcher's", async ({ skewMs }, context) => {
  const stack = await startStack(context, { processes: [] });
  await Promise.all([
    stack.start(['watcher', 'dispatcher'], { env: skewedBy(-skewMs / 2) }),
    stack.start(['worker'], { env: skewedBy(skewMs / 2) }),
  ]);
  const userOptions = { shop_fixed: { rotation: { mode: 'inPlace', interval: '1d' } } };
  const [shop] = await converged(stack, externalTenant(stack, 'shop', { userOptions }));
  let runs = 0;
  stack.kubeProxy.intercept(({ path }) => void (path.endsWith('/externalpostgreses/shop') && runs++));

  shop.outdated.set('shop_fixed', (await shop.cluster.credential('shop_fixed')).password);
  const nextRotation = new Date(Date.now() + skewMs / 2 + 6000).toISOString();
  await stack.putSecret(shop.secretName('shop_fixed'), { nextRotation });
  context.expect(await stack.observer.atRest()).toEqual([]);
  // A timer that fires early is set again, and would fire early again, hundreds of times a second.
  context.expect(runs).toBeLessThan(40);
});

test.concurrent('watchers whose clocks are an hour apart take the Lease from each other only once it has expired', async (context) => {
  const stack = await startStack(context, { processes: [['dispatcher', 'worker']] });
  const claims: { holder: string; at: number }[] = [];
  stack.kubeProxy.intercept(({ method, path, body, answered }) => {
    if (method === 'GET' || !path.includes('/leases')) return;
    const claim = { holder: JSON.parse(body).spec.holderIdentity, at: performance.now() };
    // One that a kill cuts short may never be stored, and then the standby rightly counts from the one before.
    void answered.then((status) => status < 300 && claims.push(claim));
  });
  const behind = await stack.start(['watcher'], { env: skewedBy(-1_800_000) });
  const [shop] = await external(stack, 'shop');
  const ahead = await stack.start(['watcher'], { env: skewedBy(1_800_000) });

  // By the dates in the Lease, the one ahead would take over at once, and the one behind an hour late.
  for (const leader of [behind, ahead]) {
    const renewed = claims.length + 2;
    await eventually(() => claims.length >= renewed);
    const { holder } = claims.at(-1);
    await leader.kill();
    await annotateService(shop);
    await eventually(() => claims.at(-1).holder !== holder);
    context.expect(await stack.observer.converged()).toBe(true);
    if (leader === behind) await behind.start();
  }
  const waits = claims.slice(1).flatMap(({ holder, at }, i) => (holder === claims[i].holder ? [] : at - claims[i].at));
  context.expect(Math.min(...waits)).toBeGreaterThan(10_000);
  context.expect(await stack.observer.atRest()).toEqual([]);
});

test.concurrent('a flood of unreadable entries and ruined snapshots costs a sweep or two', async (context) => {
  const stack = await startStack(context);
  const [shop] = await external(stack, 'shop');
  const history = await followHistory(stack.redis);
  await stack.redis.mset(keys.latestSnapshot, 'ruined', keys.baseSnapshot, 'ruined');
  await stack.redis.hset(keys.reports(shop.cluster.uid), 'user-init', '{"state":"FromANewerRelease"}');
  const began = performance.now();
  for (let entry = 0; entry < 200; entry++) await stack.redis.xadd(keys.events, '*', 'v2', '{}').then(() => sleep(5));
  const sweeps = 2 + (performance.now() - began) / 10_000;
  await stack.idle();
  const jobs = (await history.jobs()).filter(
    ({ job, cause }) => job === 'service-reconcile' && cause === 'unreadable-event',
  );
  context.expect(jobs.length).toBeGreaterThan(0);
  context.expect(jobs.length).toBeLessThanOrEqual(sweeps);

  await annotateService(shop);
  await stack.redis.del(keys.latestSnapshot, keys.baseSnapshot);
  context.expect(await stack.observer.atRest()).toEqual([]);
});

test.concurrent('an edit that coalesces into an unreadable job takes effect, and so does an unreadable timer', async (context) => {
  const stack = await startStack(context);
  const [shop] = await external(stack, 'shop');
  const queues = new Queues(stack.redis);
  const cluster = { kind: shop.kind, ...shop.key, uid: shop.cluster.uid };
  const unreadable = { kind: 'service-reconcile', cluster, priority: 0, cause: { from: 'a newer release' } };

  const edit = await followHistory(stack.redis);
  await queues.queue(unreadable.kind).pause();
  await queues.enqueue([unreadable]);
  await annotateService(shop);
  await eventually(async () => (await edit.events()).some(({ type }) => /^Service.*Changed$/.test(type)));
  await eventually(async () => (await stack.redis.get(keys.dispatched)) === (await lastEntryId(stack.redis)));
  await queues.queue(unreadable.kind).resume();
  context.expect(await stack.observer.atRest()).toEqual([]);

  const timer = await followHistory(stack.redis);
  await queues.setTimer(unreadable, 1);
  await eventually(async () => (await timer.jobKinds()).includes(unreadable.kind));
  await queues.close();
});
