import { isHealthy, isTerminating, leaderOf, type Member, stateOf } from './members.ts';
import { podProblem } from './pod-problems.ts';
import { type Situation, waitedMs } from './situation.ts';
import { type Wait, wait } from './steps.ts';

/** States that last as long as copying the data does. */
const copying = ['creating replica', 'running custom bootstrap script', 'starting after custom bootstrap'];

/** What keeps the cluster from having all its members, and no others, healthy. The likeliest cause comes first. */
export function findObstacle(situation: Situation): Wait | undefined {
  const { members, instances, now, cluster } = situation;
  const staying = members.filter((member) => member.ordinal < instances && !isTerminating(member));
  const problem = staying.map(({ pod }) => podProblem(pod, now)).find(Boolean) ?? situation.creationProblem;
  if (problem) return wait(problem.reason, problem.message, { stalled: problem.lasting });

  const stopping = members.find(isTerminating);
  if (stopping) return stoppingPod(stopping, situation);
  if (instances > 0 && members.some(({ started }) => started) && !leaderOf(members)) return noLeader(situation);
  const unwell = staying.find((member) => !isHealthy(member));
  if (unwell) return unwellMember(unwell, situation);

  const surplus = members.find(({ ordinal }) => ordinal >= instances);
  if (surplus) return wait('ScalingDown', `waiting for pod ${surplus.name} to go`);
  const missing = firstMissing(members, instances);
  return missing === undefined
    ? undefined
    : wait('Starting', `waiting for pod ${cluster.name}-${missing} to be created`);
}

/** Members come sorted by ordinal, so the first gap shows. */
export function firstMissing(members: readonly Member[], instances: number): number | undefined {
  const gap = members.findIndex(({ ordinal }, index) => ordinal !== index);
  const first = gap < 0 ? members.length : gap;
  return first < instances ? first : undefined;
}

function stoppingPod({ name, pod }: Member, { config, now }: Situation): Wait {
  const { deletionTimestamp = '', deletionGracePeriodSeconds = 0 } = pod.metadata;
  const stoppingMs = now.getTime() - Date.parse(deletionTimestamp) + deletionGracePeriodSeconds * 1000;
  if (stoppingMs <= config.pod_deletion_wait_timeout) return wait('Stopping', `waiting for pod ${name} to stop`);
  const message = `pod ${name} does not go away; look at its node ${pod.spec?.nodeName} and its finalizers`;
  return wait('PodStuck', message, { stalled: true });
}

function noLeader(situation: Situation): Wait {
  const { members, topology, config } = situation;
  const stalled = members.every((member) => isOverdue(member, situation));
  if (topology) {
    const states = members.map((member) => `${member.name} is ${stateOf(member)}`).join(', ');
    return wait('NoLeader', `no member holds Patroni's leader lock: ${states}`, { stalled });
  }
  const labelled = members.some(({ pod }) => pod.metadata.labels?.[config.pod_role_label]);
  const advice = labelled ? 'see whether pgherd may reach port 8008 of the pods' : 'it may still be starting';
  return wait('PatroniUnreachable', `Patroni answers in no pod; ${advice}`, { stalled });
}

function unwellMember(member: Member, situation: Situation): Wait {
  const state = member.working ? 'not Ready' : stateOf(member);
  if (!isOverdue(member, situation)) return wait('Starting', `waiting for ${member.name}, which is ${state}`);
  return wait('MemberUnhealthy', `${member.name} is ${state}; see kubectl logs ${member.name}`, { stalled: true });
}

function isOverdue(member: Member, situation: Situation): boolean {
  return !copying.includes(stateOf(member)) && waitedMs(situation) > situation.config.pod_label_wait_timeout;
}
