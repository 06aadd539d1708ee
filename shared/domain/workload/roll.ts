import type { Config } from '../../contract/config/index.ts';
import { isHealthy, isSynchronous, isTerminating, leaderOf, type Member, takesWrites } from './members.ts';
import { type Templates, whyOutdated } from './pod-stamp.ts';
import { candidates, type Step, switchOver } from './steps.ts';

export interface Roll {
  members: readonly Member[];
  instances: number;
  synchronousMode: boolean;
  /** Why each outdated pod must be replaced, by name. */
  outdated: ReadonlyMap<string, string>;
  /** There has been no leader for longer than any failover takes. */
  leaderless: boolean;
}

/** The pods that stay and differ from the wanted template, each with the reason. */
export function outdatedMembers(members: readonly Member[], instances: number, templates: Templates, config: Config) {
  const lazyImage = config.enable_lazy_spilo_upgrade;
  // If no Patroni answers, the labels are all there is to tell whether the cluster ever came up.
  const serves = members.some(({ leads, pod }) => leads || pod.metadata.labels?.[config.pod_role_label]);
  const outdated = new Map<string, string>();
  for (const member of members.filter((member) => member.ordinal < instances && !isTerminating(member))) {
    const why = whyOutdated(member.pod, { ...templates, lazyImage, idle: !member.started || !serves });
    if (why) outdated.set(member.name, why);
  }
  return outdated;
}

/** Every wanted pod exists and is healthy, and no other is left. */
export function isWhole(members: readonly Member[], instances: number): boolean {
  return members.length === instances && members.every((member) => member.ordinal < instances && isHealthy(member));
}

/**
 * Replaces an outdated pod that is of no use as it is. This is what lets a corrected manifest revive a cluster, so
 * it does not wait for the cluster to be whole.
 */
export function planRepair(roll: Roll): Step | undefined {
  const { members, instances, outdated } = roll;
  if (members.some(isTerminating)) return undefined;
  const stale = members.filter(({ name, ordinal }) => outdated.has(name) && ordinal < instances);
  const leader = leaderOf(members);

  const dead = stale.find((member) => !member.started && !member.leads);
  if (dead) return replace(dead, roll);
  if (!leader) return roll.leaderless && stale[0] ? replace(stale[0], roll) : undefined;

  // The StatefulSet starts no pod behind one that is not Ready, so waiting for replicas could take for ever.
  if (stale.includes(leader) && !leader.ready) {
    const [candidate] = candidates(members, roll.synchronousMode);
    if (candidate) return switchOver(leader, candidate, outdated.get(leader.name) ?? '');
    // One missed probe must not trade a working primary for a template that has yet to start anywhere.
    const newPodIsDown = members.some(
      ({ name, ordinal, started }) => ordinal < instances && !outdated.has(name) && !started,
    );
    return leader.working && newPodIsDown ? undefined : replace(leader, roll);
  }

  // While a new pod is unwell the new template may be at fault, and a replica that is merely behind is worth keeping.
  const newPodsAreWell = members.every((member) => outdated.has(member.name) || isHealthy(member));
  const unwell = stale.find((member) => !member.leads && !isHealthy(member) && !takesWrites(member.report));
  return unwell && leader.working && newPodsAreWell ? replace(unwell, roll) : undefined;
}

/** Replicas one at a time, then a switchover, after which the old primary is one more replica. */
export function planRoll(roll: Roll): Step | undefined {
  const { members, instances, outdated } = roll;
  if (!isWhole(members, instances)) return undefined;
  const stale = members.filter(({ name }) => outdated.has(name));
  const replicas = stale.filter((member) => !member.leads);
  // Commits wait while a synchronous replica is exchanged, so it goes last, when another can take its place.
  const replica = replicas.findLast((member) => !isSynchronous(member)) ?? replicas[0];
  if (replica) return replace(replica, roll);

  const [leader] = stale;
  if (!leader) return undefined;
  if (instances === 1) return replace(leader, roll);
  return switchOver(leader, candidates(members, roll.synchronousMode)[0], outdated.get(leader.name) ?? '');
}

function replace(member: Member, { outdated }: Roll): Step {
  return { action: 'replace', member, why: outdated.get(member.name) ?? '' };
}
