import type { Desired, Live, StatefulSet } from '../../../../shared/contract/objects.ts';
import { foreignOwner } from '../../../../shared/domain/apply-plan.ts';
import { baseLabels } from '../../../../shared/domain/child-metadata.ts';
import { digest } from '../../../../shared/domain/digest.ts';
import { Stalled } from '../../../../shared/domain/outcome.ts';
import { creationProblem } from '../../../../shared/domain/workload/pod-problems.ts';
import { frozenDifferences, withFrozenMetadata } from '../../../../shared/domain/workload/statefulset.ts';
import { unless } from '../../../../shared/kube/errors.ts';
import { resources } from '../../../../shared/kube/resources.ts';
import type { Context } from './observe.ts';

const hasPods = (live: StatefulSet) => Boolean(live.spec?.replicas || live.status?.replicas);

/** Stops the job before it touches pods that are not this cluster's to manage. */
export function refuseUnmanageable({ cluster, config }: Context, live: Live<StatefulSet> | undefined): void {
  if (!live) return;
  const owner = foreignOwner(live, cluster);
  if (owner)
    throw new Stalled('ForeignOwner', `StatefulSet ${cluster.name} is controlled by ${owner}, so it is left alone`);

  const selected = live.spec?.selector.matchLabels;
  if (hasPods(live) && digest(selected) !== digest(baseLabels(cluster, config))) {
    const cause = `the pods have the labels ${JSON.stringify(selected)}, but cluster_labels and cluster_name_label say otherwise`;
    throw new Stalled(
      'LabelsChanged',
      `${cause}; new pods would not see the old ones and would elect a second primary`,
    );
  }
}

/** Returns the StatefulSet as it is now, or undefined while it is being replaced. */
export async function syncStatefulSet(
  context: Context,
  desired: Desired<StatefulSet>,
  live: Live<StatefulSet> | undefined,
) {
  const { children, kube, dryRun } = context;
  if (!live) return children.apply(resources.StatefulSet, desired, undefined);
  if (live.metadata.deletionTimestamp) return undefined;
  const frozen = frozenDifferences(desired, live);
  if (frozen.length === 0) return children.apply(resources.StatefulSet, withFrozenMetadata(desired, live), live);

  // The server validates before it finds the name taken, so an invalid successor leaves the old one in place.
  if (!dryRun) await unless([409], kube.create(resources.StatefulSet, desired, { dryRun: true }));
  const hasDependants = hasPods(live) || live.spec?.persistentVolumeClaimRetentionPolicy?.whenDeleted === 'Delete';
  await children.remove(resources.StatefulSet, live, {
    propagationPolicy: hasDependants ? 'Orphan' : 'Background',
    effect: { detail: `to change its ${frozen.join(', ')}; pods and volumes stay` },
  });
  return hasDependants && !dryRun ? undefined : children.apply(resources.StatefulSet, desired, undefined);
}

export async function findCreationProblem({ kube }: Context, { metadata: { namespace, uid } }: Live<StatefulSet>) {
  return creationProblem(await kube.list(resources.Event, { namespace, fields: `involvedObject.uid=${uid}` }));
}
