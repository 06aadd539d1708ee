import type { Health } from '../contract/api.ts';
import { type ClusterState, clusterStates } from '../contract/cluster-states.ts';
import type { ClusterStatus } from '../contract/status.ts';

export const findCondition = (status: ClusterStatus, type: string) =>
  status.conditions?.find((condition) => condition.type === type);

/** pgherd keeps trying, but time alone may never help. */
const retriedTroubles = ['Error', 'ServerUnreachable'];

/** The condition that tells of something going wrong, as opposed to taking its time. */
export function troubleOf(status: ClusterStatus) {
  const reconciling = findCondition(status, 'Reconciling');
  return (
    findCondition(status, 'Stalled') ?? (retriedTroubles.includes(reconciling?.reason ?? '') ? reconciling : undefined)
  );
}

/** A status in one word and its cause: what `pgherd status`, the dashboard and the metrics all show. */
export function healthOf(status: ClusterStatus, { paused, deleting }: { paused: boolean; deleting: boolean }): Health {
  const ready = findCondition(status, 'Ready');
  const trouble = troubleOf(status);
  const reconciling = findCondition(status, 'Reconciling');
  const as = (state: ClusterState, { reason, message }: Omit<Health, 'state'>) => ({ state, reason, message });
  if (paused) return as('Paused', trouble ?? { reason: 'Paused', message: 'nothing is applied until it is resumed' });
  if (deleting) {
    const progress = reconciling?.reason === 'Deleting' ? reconciling : undefined;
    return as('Deleting', trouble ?? progress ?? { reason: 'Deleting', message: 'the manifest is being deleted' });
  }
  if (!ready) return as('Progressing', { reason: 'NoStatus', message: 'pgherd has not reported on it yet' });
  if (trouble) return as(ready.status === 'True' ? 'Degraded' : 'Failing', trouble);
  if (ready.status !== 'True') return as('Progressing', ready);
  return reconciling ? as('Progressing', reconciling) : as('Ready', ready);
}

export function countByState(items: readonly Health[]): Record<ClusterState, number> {
  const counts = Object.fromEntries(clusterStates.map((state) => [state, 0])) as Record<ClusterState, number>;
  for (const { state } of items) counts[state]++;
  return counts;
}

type Listed = Health & { cluster: { namespace: string; name: string } };

const compareText = (a: string, b: string) => Number(a > b) - Number(a < b);

/** Sorts what needs attention first. */
export function byUrgency(a: Listed, b: Listed): number {
  return (
    clusterStates.indexOf(a.state) - clusterStates.indexOf(b.state) ||
    compareText(a.cluster.namespace, b.cluster.namespace) ||
    compareText(a.cluster.name, b.cluster.name)
  );
}
