import { afterAll, test } from 'vitest';
import { deal, playRound, populate, type Round } from './support/campaign.ts';
import { faults } from './support/faults/index.ts';
import { printRounds } from './support/figures.ts';
import { seeded } from './support/random.ts';
import { type StackOptions, separateProcesses, startStack } from './support/stack.ts';

const seed = process.env.FAULTS_SEED ?? '1';
/** Unset, each fault is inflicted once. */
const total = Number(process.env.FAULTS_COUNT ?? 0);
const only = new RegExp(process.env.FAULTS_ONLY ?? '');

const lanes: (StackOptions & { name: string })[] = [
  { name: 'Redis', redis: 'redis', ownKubernetes: true },
  { name: 'Valkey, with a limited administrator', redis: 'valkey', limitedAdmin: true },
  { name: 'Sentinel', redis: 'sentinel' },
];

const rounds: Round[] = [];
const inflicted = () => rounds.flatMap((round) => round.faults).length;
afterAll(() => printRounds(rounds));

/** The short run shares out the faults that every stack can have. */
function shortRun(stack, lane: number, random) {
  const shared = seeded(seed).shuffled(faults.filter(({ fits }) => !fits));
  const mine = shared.filter((_, index) => index % lanes.length === lane);
  const special = faults.filter(({ fits }) => fits?.(stack));
  return deal(random.shuffled([...special, ...mine]), () => 4);
}

function* longRun(stack, random) {
  const fitting = faults.filter(({ fits, name }) => (fits?.(stack) ?? true) && only.test(name));
  while (fitting.length > 0) {
    for (const round of deal(random.shuffled(fitting), () => 1 + random.below(5))) {
      if (inflicted() >= total) return;
      yield round;
    }
  }
}

test.concurrent.for(lanes)(
  'edits survive faults on $name',
  { timeout: 1_200_000 + total * 30_000 },
  async (lane, context) => {
    const random = seeded(`${seed} ${lane.name}`);
    const stack = await startStack(context, { ...lane, processes: separateProcesses });
    await populate(stack);
    context.expect(await stack.observer.atRest()).toEqual([]);

    for (const chosen of total > 0 ? longRun(stack, random) : shortRun(stack, lanes.indexOf(lane), random)) {
      const round = await playRound(stack, chosen, random);
      rounds.push(round);
      const story = `${lane.name}, seed ${seed}: ${round.faults.join(' + ')}`;
      process.stdout.write(`${inflicted()} ${story}: back after ${Math.round(round.recoveryMs)} ms\n`);
      context.expect(stack.observer.violations, story).toEqual([]);
    }
    context.expect(await stack.observer.atRest({ reconcile: true })).toEqual([]);
    context.expect(stack.observer.published).toBeGreaterThan(0);
  },
);
