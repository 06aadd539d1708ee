import { test } from 'vitest';
import { annotateAll, rotate } from './support/edits.ts';
import { holdRequest, holdRoles } from './support/holds.ts';
import { beginWith, mutatedBuild } from './support/mutation.ts';
import { startStack } from './support/stack.ts';
import { externalTenant, managedTenant } from './support/tenant.ts';

// An observer that finds nothing proves nothing until it has been seen to fail. Each case takes one protection out of
// a copy of the build, and provokes what it protects from.

const rotateFixed = (tenant) => rotate(tenant, tenant.role('fixed'));

async function tryLoginsAt(hold, tenant) {
  await rotateFixed(tenant);
  await hold.reached();
  await tenant.stack.observer.tryLogins();
  await hold.release();
}

const mutants = [
  {
    without: 'the check that Redis still has the last append',
    mutations: [['~= ARGV[1] then return 0 end', '~= ARGV[1] then end']],
    async provoke(tenant) {
      await tenant.stack.redis.flushall();
      await annotateAll(tenant);
    },
    caught: { edits: ['the inherited annotation of the Service'] },
  },
  {
    without: 'retries',
    mutations: [beginWith('nextRun', 'return')],
    async provoke(tenant) {
      await tenant.stack.postgres.stop();
      await rotateFixed(tenant);
      await tenant.cluster.condition('RotationReady', { status: 'False' });
      await tenant.stack.idle();
      await tenant.stack.postgres.start();
    },
    caught: { edits: ['is the old one'] },
  },
  {
    without: 'setting a password before it is published',
    mutations: [['const working = await makeWork(roles, chunk)', 'const working = chunk']],
    provoke: async (tenant) => tryLoginsAt(await holdRoles(tenant.stack), tenant),
    caught: { logins: ['was refused'] },
  },
  {
    without: 'the pending Secret',
    mutations: [[/kube\.create\(resources\.Secret, desired\)/, 'undefined']],
    provoke: (tenant) =>
      tryLoginsAt(holdRequest(tenant.stack, 'PATCH', tenant.secretName(tenant.role('fixed'))), tenant),
    caught: { logins: ['was refused'] },
  },
  {
    without: 'tidying up after a rotation',
    mutations: [
      beginWith('discard', 'if (JSON.stringify(arguments[0].cluster.annotations).includes("rotate")) return'),
      beginWith('planExpiry', 'return roleChange(login, login)'),
    ],
    provoke: (tenant) => rotate(tenant, tenant.role('dated')),
    caught: { strays: ['pending.externalpostgres.pgherd.io is left', 'can still log in'] },
  },
  {
    without: 'keeping passwords out of SQL, effects and logs',
    mutations: [
      beginWith('makeVerifier', 'if (globalThis.leaking) return console.log(login.password) ?? login.password'),
      beginWith('nextCredential', 'globalThis.leaking = true'),
      [/detail: `login \$\{credential\.username\}`/, 'detail: credential.password'],
    ],
    provoke: rotateFixed,
    caught: { leaks: ["PostgreSQL's log", 'the log of pgherd', 'Redis', 'kind Event', '/api/history'] },
  },
  {
    without: 'the care of the deletion job',
    tenant: managedTenant,
    mutations: [
      beginWith('cleanUp', 'removeData = true'),
      [/found\.filter\(matches \?\? isOurs\)/, 'found'],
      ['labels: { [childMarkers.cluster]: ref.uid }, metadataOnly', 'labels: baseLabels(ref, config), metadataOnly'],
    ],
    provoke: (tenant) => tenant.delete(),
    caught: { foreign: ['PersistentVolumeClaim', 'the password in', '-foreign has changed'] },
  },
  {
    without: 'the comparison before an apply',
    mutations: [beginWith('isApplied', 'if (live.kind === "Service") return false')],
    provoke: async () => {},
    caught: { rest: ['PATCH'] },
  },
];

async function provoked(stack, { tenant: define = externalTenant, provoke }, name: string) {
  const tenant = await define(stack, name).create();
  await stack.observer.converged();
  await stack.observer.bystanders.surround(tenant);
  await stack.idle();
  await provoke(tenant);
}

test.concurrent.for(mutants)('the observer catches a build without $without', async (mutant, context) => {
  const stack = await startStack(context, { script: await mutatedBuild(mutant.mutations) });
  await provoked(stack, mutant, 'mutant');
  // These two are violated by waiting in vain, which need not take long here.
  const inVain = 'edits' in mutant.caught || 'strays' in mutant.caught;
  await stack.idle().catch(() => {});
  const violations = await stack.observer.atRest({ timeout: inVain ? 3000 : undefined, reconcile: true });

  const { expect } = context;
  for (const [invariant, messages] of Object.entries(mutant.caught)) {
    for (const message of messages)
      expect(violations).toContainEqual(
        expect.objectContaining({ invariant, message: expect.stringContaining(message) }),
      );
  }
});

test.concurrent('and finds nothing when the real build meets the same', async (context) => {
  const stack = await startStack(context);
  for (const [index, mutant] of mutants.entries()) {
    await provoked(stack, mutant, `intact${index}x`);
    await stack.observer.converged();
  }
  context.expect(await stack.observer.atRest({ reconcile: true })).toEqual([]);
});
