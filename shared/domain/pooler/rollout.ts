import type { Deployment, Live, Pod } from '../../contract/objects.ts';
import { type Outcome, stalled, waiting } from '../outcome.ts';
import { podProblem } from '../workload/pod-problems.ts';

/** Every pod runs the present template and is ready, as `kubectl rollout status` judges it. */
export function isRolledOut({ metadata, spec, status = {} }: Live<Deployment>): boolean {
  const { observedGeneration, replicas = 0, updatedReplicas = 0, availableReplicas = 0 } = status;
  const counts = [replicas, updatedReplicas, availableReplicas];
  return observedGeneration === metadata.generation && counts.every((count) => count === spec?.replicas);
}

/** Why a pooler is not rolled out. */
export function rolloutOutcome({ metadata, spec, status }: Live<Deployment>, pods: Live<Pod>[], now: Date): Outcome {
  const available = status?.availableReplicas ?? 0;
  const extras = { serving: available > 0 };
  const problem = pods.map((pod) => podProblem(pod, now)).find((found) => found?.lasting);
  if (problem) return stalled(problem.reason, problem.message, extras);
  const refusal = status?.conditions?.find(({ type, status }) => type === 'ReplicaFailure' && status === 'True');
  if (refusal) return stalled('PodRefused', `${metadata.name}: ${refusal.message}`, extras);
  const updated = status?.updatedReplicas ?? 0;
  const message = `${metadata.name} wants ${spec?.replicas} pods: ${available} ready, ${updated} up to date`;
  return waiting(available > 0 ? 'PoolerRolling' : 'PoolerStarting', message, extras);
}
