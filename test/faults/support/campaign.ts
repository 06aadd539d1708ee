import { setTimeout as sleep } from 'node:timers/promises';
import { annotateService, damageAtRandom, editAtRandom, rotate } from './edits.ts';
import type { Fault } from './faults/fault.ts';
import { recreatedTenants } from './faults/index.ts';
import type { Random } from './random.ts';
import type { Stack } from './stack.ts';
import { externalTenant, managedTenant } from './tenant.ts';

export interface Round {
  faults: string[];
  edits: number;
  /** From the end of the last fault until every edit, a new one included, has taken effect. */
  recoveryMs: number;
}

const editsPerTenant = 6;

/** Eight tenants get random edits. All have bystanders around them. */
export async function populate(stack: Stack) {
  const owned = (name: string) => ({ databases: { [name]: `${name}_fixed` } });
  const tenants = [
    externalTenant(stack, 'reborn', owned('reborn')),
    managedTenant(stack, 'revived'),
    externalTenant(stack, 'probe'),
    ...['ash', 'beech', 'cedar'].map((name) => externalTenant(stack, name, owned(name))),
    ...['elm', 'fir', 'hazel'].map((name) => externalTenant(stack, name, { userDefaults: { onRemoval: 'drop' } })),
    ...['larch', 'maple'].map((name) => managedTenant(stack, name)),
  ];
  await Promise.all(tenants.map((tenant) => tenant.create()));
  if (!(await stack.observer.converged())) return;
  for (const tenant of tenants) await stack.observer.bystanders.surround(tenant);
  // A claim gets its labels when its pod appears, and here none does.
  await stack.observer.reconcileAll();
}

/** Edits and damage, over a few seconds. Returns the number of edits. */
export async function editFleet(stack: Stack, random: Random) {
  const tenants = stack.tenants.slice(recreatedTenants + 1);
  const work = tenants.map(async (tenant) => {
    const own = random.fork();
    const steps = own.shuffled([...Array(editsPerTenant).fill(editAtRandom), damageAtRandom]);
    for (const step of steps) {
      await sleep(own.below(600));
      await step(tenant, own);
    }
  });
  await Promise.all(work);
  return tenants.length * editsPerTenant;
}

/** Inflicts the faults in the midst of edits, and has the observer judge what comes of it. */
export async function playRound(stack: Stack, faults: Fault[], random: Random): Promise<Round> {
  const { observer, tenants } = stack;
  await Promise.all(faults.map((fault) => fault.prepare?.(stack)));
  const inflicting = faults.map(async (fault) => {
    const own = random.fork();
    await sleep(200 + own.below(1500));
    await fault.inflict(stack, { random: own, lasting: () => sleep(1000 + own.below(2000)) });
  });
  const editing = editFleet(stack, random);
  await Promise.all(inflicting);
  const ended = performance.now();

  const probe = tenants[recreatedTenants];
  await annotateService(probe);
  await rotate(probe, probe.role('fixed'));
  await observer.tryLogins();
  const edits = (await editing) + 2;
  const converged = await observer.converged();
  const recoveryMs = performance.now() - ended;
  if (converged) await observer.atRest({ reconcile: random.below(5) === 0 });
  return { faults: faults.map(({ name }) => name), edits, recoveryMs };
}

/** Deals the faults into rounds of at most `overlap()` faults, each with a target of its own. */
export function deal(faults: Fault[], overlap: () => number): Fault[][] {
  const rounds: { size: number; faults: Fault[] }[] = [];
  for (const fault of faults) {
    const fits = ({ size, faults }) => faults.length < size && faults.every(({ target }) => target !== fault.target);
    const round = rounds.find(fits);
    if (round) round.faults.push(fault);
    else rounds.push({ size: overlap(), faults: [fault] });
  }
  return rounds.map((round) => round.faults);
}
