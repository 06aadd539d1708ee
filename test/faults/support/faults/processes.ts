import { setTimeout as sleep } from 'node:timers/promises';
import { resources } from '../../../../shared/kube/resources.ts';
import type { Pgherd } from '../../../support/pgherd.ts';
import { type Stack, skewedBy } from '../stack.ts';
import { insist } from '../tenant.ts';
import type { Fault } from './fault.ts';

/** Longer than the Lease, a job's lock with its checks, and the server's patience with the holder of a lock. */
const frozenMs = 15_000;
const hourMs = 3_600_000;

async function leader(stack: Stack) {
  const key = { namespace: stack.operatorNamespace, name: 'pgherd-watcher' };
  const lease = await insist(() => stack.kube.get(resources.Lease, key));
  const watchers = stack.running('watcher');
  return watchers.find(({ pid }) => lease?.spec?.holderIdentity?.includes(`_${pid}_`)) ?? watchers[0];
}

/** The fault ends when the processes are launched: the time that they need to start counts as pgherd's. */
async function killAndLaunch(processes: Pgherd[], meanwhile: () => Promise<unknown>) {
  await Promise.all(processes.map((pgherd) => pgherd.kill()));
  await meanwhile();
  await Promise.all(processes.map((pgherd) => pgherd.spawn()));
}

async function freeze(pgherd: Pgherd) {
  pgherd.signal('SIGSTOP');
  await sleep(frozenMs);
  pgherd.signal('SIGCONT');
}

/** Adds a process for a while. */
function visitor(name: string, args: string[], env: (stack: Stack) => object): Fault {
  const visitors = new WeakMap<Stack, Pgherd>();
  return {
    name,
    target: 'pgherd',
    async prepare(stack) {
      // Two watchers that shut each other out may never call themselves ready.
      const pgherd = await stack.start(args, { env: env(stack), wait: false });
      visitors.set(stack, pgherd);
      await insist(async () => pgherd.log().includes('"started"'));
    },
    async inflict(stack, { lasting }) {
      await lasting();
      await lasting();
      await visitors.get(stack)?.stop();
    },
  };
}

const target = 'pgherd';

export const processFaults: Fault[] = [
  {
    name: 'leading watcher killed',
    target,
    inflict: async (stack, { lasting }) => killAndLaunch([await leader(stack)], lasting),
  },
  {
    name: 'dispatcher killed',
    target,
    inflict: (stack, { lasting }) => killAndLaunch(stack.running('dispatcher'), lasting),
  },
  {
    name: 'worker killed',
    target,
    inflict: (stack, { lasting, random }) => killAndLaunch([random.pick(stack.running('worker'))], lasting),
  },
  {
    name: 'every process killed',
    target,
    inflict: (stack, { lasting }) => killAndLaunch(stack.running('pgherd'), lasting),
  },
  { name: 'leading watcher frozen', target, inflict: async (stack) => freeze(await leader(stack)) },
  { name: 'worker frozen', target, inflict: (stack, { random }) => freeze(random.pick(stack.running('worker'))) },
  // It looks for the Lease in another namespace, and so wins it.
  visitor('two watchers lead', ['watcher'], ({ namespace, operatorNamespace }) => ({
    OPERATOR_NAMESPACE: namespace,
    CONFIG_MAP_NAME: `${operatorNamespace}/pgherd`,
  })),
  visitor('two dispatchers', ['dispatcher'], () => ({})),
  visitor("a worker's clock an hour ahead", ['worker'], () => skewedBy(hourMs)),
  visitor("a worker's clock an hour behind", ['worker'], () => skewedBy(-hourMs)),
];
