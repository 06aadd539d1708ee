import { done, type Outcome } from '../../../../shared/domain/outcome.ts';
import { readLedger } from '../../../../shared/domain/workload/ledger.ts';
import { nextStep } from '../../../../shared/domain/workload/next-step.ts';
import { firstMissing } from '../../../../shared/domain/workload/obstacle.ts';
import { outdatedMembers } from '../../../../shared/domain/workload/roll.ts';
import type { Situation } from '../../../../shared/domain/workload/situation.ts';
import { type Step, wait } from '../../../../shared/domain/workload/steps.ts';
import { isUpgrading } from '../../../../shared/domain/workload/upgrade.ts';
import { verdict } from '../../../../shared/domain/workload/verdict.ts';
import type { Job } from '../../job.ts';
import { type Applied, syncObjects } from './objects.ts';
import { type Context, type Observed, observe } from './observe.ts';
import { syncSettings } from './settings.ts';
import { findCreationProblem } from './statefulset.ts';
import { takeStep } from './take-step.ts';
import { followUpgrade, forgetUpgradeFailure } from './upgrade.ts';

/** The database pods and all that surrounds them. Each run converges the objects and takes at most one step with the pods. */
export const workload: Job = {
  async run(context) {
    const { cluster } = context;
    return cluster.kind === 'postgresql' ? converge({ ...context, cluster }) : done();
  },
};

async function converge(context: Context): Promise<Outcome> {
  const observed = await observe(context);
  const applied = await syncObjects(context, observed);
  const { members, templates, instances, store } = applied;
  const situation = await situationOf(context, observed, applied);

  const upgrading = members.find(isUpgrading);
  if (upgrading)
    return verdict(situation, await followUpgrade(context, observed.patroni, upgrading), store, applied.warnings);
  await forgetUpgradeFailure(context, members);

  // Settings go first, so that a pod which a roll replaces starts with them.
  const settings = await syncSettings(context, observed, templates.wanted, instances);
  const configured = { ...situation, ledger: settings.ledger };
  const step = await takeStep(context, observed.patroni, configured, nextStep(configured));
  const open = step ?? settings.unfinished ?? unfinished(context, applied);
  return verdict(configured, open, store, [...applied.warnings, ...settings.warnings]);
}

async function situationOf(context: Context, observed: Observed, applied: Applied): Promise<Situation> {
  const { cluster, config, now } = context;
  const { statefulSet, members, instances, templates } = applied;
  const incomplete = statefulSet && observed.statefulSet && firstMissing(members, instances) !== undefined;
  return {
    cluster,
    config,
    now,
    instances,
    members,
    outdated: outdatedMembers(members, instances, templates, config),
    topology: observed.topology,
    settings: observed.settings,
    ledger: readLedger(observed.settings),
    notReplaceable: whyNotReplaceable(observed, applied),
    creationProblem: incomplete ? await findCreationProblem(context, statefulSet) : undefined,
  };
}

function whyNotReplaceable({ missingSecret }: Observed, { statefulSet }: Applied): string | undefined {
  if (missingSecret) return `waiting for Secret ${missingSecret}, without which no pod can start`;
  const seen = statefulSet && statefulSet.status?.observedGeneration === statefulSet.metadata.generation;
  return seen ? undefined : 'waiting for Kubernetes to take note of the new pod template';
}

/** What is left open when the pods need nothing. */
function unfinished({ dryRun }: Context, { statefulSet, growthRefused }: Applied): Step | undefined {
  if (!statefulSet && !dryRun) return wait('Replacing', 'waiting for the old StatefulSet to release its pods');
  return growthRefused ? wait('VolumeCannotGrow', growthRefused, { stalled: true }) : undefined;
}
