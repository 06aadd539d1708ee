import { setTimeout as sleep } from 'node:timers/promises';
import { test } from 'vitest';
import { lockMs } from '../../shared/queue/consumer.ts';
import { eventually } from '../support/eventually.ts';
import { annotateAll, annotateService, rotate, toggleUser } from './support/edits.ts';
import { holdRequest, holdRoles, holdStatement, wakeAndStop } from './support/holds.ts';
import { beginWith, mutatedBuild } from './support/mutation.ts';
import { startStack } from './support/stack.ts';
import { externalTenant, managedTenant } from './support/tenant.ts';

// An observer that finds nothing proves nothing until it has been seen to fail. Each case takes one protection out of
// a copy of the build, and provokes what it protects from.

const rotateFixed = (tenant) => rotate(tenant, tenant.role('fixed'));

async function tryLoginsAt(hold, tenant) {
  await rotateFixed(tenant);
  await hold.reached();
  // Trying every tenant could outlast pgherd's patience with the held call.
  await tenant.stack.observer.tryLogins([tenant]);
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
    // The tenant's creation keeps them, since it may need one on a starved machine.
    mutations: [
      [
        'nextRun(ending, ticket.attempt)',
        'JSON.stringify(manifest?.metadata.annotations)?.includes("rotate") ? null : $&',
      ],
    ],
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
    without: 'DROP ROLE',
    tenant: (stack, name) => externalTenant(stack, name, { userDefaults: { onRemoval: 'drop' } }),
    mutations: [beginWith('dropRoles', 'if (bequests.some(({ role }) => !role.marker.loginOf)) return')],
    async provoke(tenant) {
      await rotate(tenant, tenant.role('dated'));
      await tenant.stack.observer.converged();
      await toggleUser(tenant, tenant.role('dated'));
    },
    caught: { strays: ['role mutant_dated is left', /role mutant_dated\d{6} is left/] },
  },
  {
    without: 'keeping passwords out of SQL, effects, logs, metrics, the status and the results of jobs',
    mutations: [
      beginWith('makeVerifier', 'if (globalThis.leaking) return console.log(login.password) ?? login.password'),
      beginWith('nextCredential', 'globalThis.leaking = true'),
      beginWith('writeSecret', 'if (globalThis.leaking) globalThis.leaked = arguments[1].credential.password'),
      ["sqlCalls.publish('ok')", "sqlCalls.publish(globalThis.leaked ?? 'ok')"],
      ['...describeOriginalPasswords(allOld)', '...[globalThis.leaked ?? []].flat()'],
      ['return ending.state;', 'return globalThis.leaked;'],
      [/detail: `login \$\{credential\.username\}`/, 'detail: credential.password'],
    ],
    provoke: rotateFixed,
    caught: {
      leaks: [
        "PostgreSQL's log",
        'the log of pgherd',
        'Redis',
        'kind Event',
        'kind ExternalPostgres',
        '/metrics',
        '/api/history',
        '/api/clusters/',
        '/queues/api/',
      ],
    },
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

/**
 * Freezes the worker at the hold, and has a successor finish that change and the next. A flush takes the locks of its
 * jobs away sooner than their expiry would. Returns the frozen worker.
 */
async function overtake(tenant, hold, change, next = change) {
  const { stack } = tenant;
  await change(tenant);
  await hold.reached();
  const [frozen] = stack.running('worker');
  frozen.signal('SIGSTOP');
  await stack.redis.flushall();
  await stack.start(['worker']);
  await stack.observer.converged();
  await next(tenant);
  await stack.observer.converged();
  await stack.observer.rested();
  return frozen;
}

/** Protections from a worker that comes late. */
const lateMutants = [
  {
    without: 'the advisory lock',
    mutations: [['session.withLock(ownerKey(context.cluster), work)', 'work()']],
    async provoke(tenant) {
      const hold = holdStatement(tenant.stack, 'SCRAM-SHA-256$');
      const frozen = await overtake(tenant, hold, rotateFixed);
      // Alive, it would find its Secret changed and put the password right again.
      await frozen.kill();
      await hold.release();
    },
    caught: { logins: ['does not log in'] },
    lasting: true,
  },
  {
    without: "the Secret's compare-and-swap",
    mutations: [
      ['resourceVersion, uid: live', 'resourceVersion: content.data ? undefined : resourceVersion, uid: live'],
    ],
    async provoke(tenant) {
      const hold = holdRequest(tenant.stack, 'PATCH', `secrets/${tenant.secretName(tenant.role('fixed'))}`);
      const frozen = await overtake(tenant, hold, rotateFixed);
      // The successor would soon give the role whatever password the Secret holds.
      const repair = await holdRoles(tenant.stack);
      await hold.release();
      await frozen.stop();
      await tenant.stack.observer.tryLogins();
      await repair.release();
    },
    caught: { logins: ['was refused'] },
  },
  {
    without: 'the fence before a late effect',
    mutations: [beginWith('fenced', 'return perform')],
    async provoke(tenant) {
      const hold = holdRequest(tenant.stack, 'GET', `services/${tenant.name}`);
      const frozen = await overtake(tenant, hold, annotateService, async () => {
        // The fence trusts a job that is younger than this.
        await Promise.all([tenant.delete(), sleep(lockMs / 2)]);
      });
      await hold.release();
      await wakeAndStop(frozen);
    },
    caught: { edits: ['the presence of its Service'] },
  },
  {
    without: 'the second run of a job that has lost its lock',
    mutations: [['!(await delivery.holdsLock())', 'false']],
    async provoke(tenant) {
      const hold = holdRequest(tenant.stack, 'GET', `services/${tenant.name}`);
      // An annotation makes no new generation, so the fence lets this write through.
      const frozen = await overtake(tenant, hold, annotateAll);
      await hold.release();
      await wakeAndStop(frozen);
    },
    caught: { edits: ['the inherited annotation of the Service'] },
  },
];

const groups = [
  { faults: 'late workers', mutants: lateMutants, processes: [['watcher', 'dispatcher'], ['worker']] },
  { faults: 'other faults', mutants, processes: [[]] },
];
const allMutants = groups.flatMap(({ mutants, processes }) => mutants.map((mutant) => ({ ...mutant, processes })));

async function provoked(stack, { tenant: define = externalTenant, provoke }, name: string) {
  const tenant = await define(stack, name).create();
  await stack.observer.converged();
  await stack.observer.bystanders.surround(tenant);
  await stack.observer.rested();
  await provoke(tenant);
}

function expectCaught({ expect }, violations, { caught }) {
  for (const [invariant, messages] of Object.entries(caught)) {
    for (const text of messages) {
      const message = text instanceof RegExp ? expect.stringMatching(text) : expect.stringContaining(text);
      expect(violations).toContainEqual(expect.objectContaining({ invariant, message }));
    }
  }
}

test.concurrent.for(groups)(
  'the observer finds nothing when the real build meets the $faults',
  async ({ mutants, processes }, context) => {
    const stack = await startStack(context, { processes });
    for (const [index, mutant] of mutants.entries()) {
      await provoked(stack, mutant, `intact${index}x`);
      await stack.observer.converged();
    }
    context.expect(await stack.observer.atRest({ reconcile: true })).toEqual([]);
  },
);

test.concurrent.for(allMutants)('the observer catches a build without $without', async (mutant, context) => {
  const stack = await startStack(context, {
    processes: mutant.processes,
    script: await mutatedBuild(mutant.mutations),
  });
  await provoked(stack, mutant, 'mutant');
  // These are violated by waiting in vain, which need not take long once the harm shows and the jobs have ended.
  const inVain = 'edits' in mutant.caught || 'strays' in mutant.caught || mutant.lasting;
  if (inVain) await eventually(async () => expectCaught(context, await stack.observer.differences(), mutant));
  await stack.idle(60_000).catch(() => {});
  expectCaught(context, await stack.observer.atRest({ timeout: inVain ? 3000 : undefined, reconcile: true }), mutant);
});
