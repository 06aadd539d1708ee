import { leaderOf, type Member } from './members.ts';
import { candidates, type Step, switchOver } from './steps.ts';

/** The StatefulSet removes pods from the top, so it is held above the leader until that has moved down. */
export function safeReplicas(instances: number, present: number, members: readonly Member[]): number {
  if (instances === 0 || instances >= present) return instances;
  const leader = leaderOf(members);
  // Without a known leader, any pod that runs may have the latest data.
  const precious = leader ? [leader] : members.filter((member) => member.started);
  return Math.min(present, Math.max(instances, ...precious.map(({ ordinal }) => ordinal + 1)));
}

export function planScaleDown(members: readonly Member[], instances: number, synchronous: boolean): Step | undefined {
  const leader = leaderOf(members);
  if (!leader?.working || instances === 0 || leader.ordinal < instances) return undefined;
  const eligible = candidates(members, synchronous);
  const survivor = eligible.find(({ ordinal }) => ordinal < instances);
  // Only the synchronous replica can be promoted, so the leader may have to move down in several hops.
  const hop = synchronous ? eligible.find(({ ordinal }) => ordinal < leader.ordinal) : undefined;
  return switchOver(leader, survivor ?? hop, 'its pod is being scaled away', 'remaining replica');
}
