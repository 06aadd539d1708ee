import { budgets } from '../../../../shared/domain/workload/budgets.ts';
import { podTemplate } from '../../../../shared/domain/workload/pod-template.ts';
import { safeReplicas } from '../../../../shared/domain/workload/scale.ts';
import { statefulSet, wantedReplicas } from '../../../../shared/domain/workload/statefulset.ts';
import { patroniStore } from '../../../../shared/domain/workload/store.ts';
import { isUpgrading } from '../../../../shared/domain/workload/upgrade.ts';
import { podVersion } from '../../../../shared/domain/workload/version.ts';
import { allFinished } from '../../../../shared/kube/children.ts';
import { resources } from '../../../../shared/kube/resources.ts';
import { syncClaims, syncPods } from './live-objects.ts';
import type { Context, Observed } from './observe.ts';
import { syncPatroniObjects } from './patroni-objects.ts';
import { refuseUnmanageable, syncStatefulSet } from './statefulset.ts';

export type Applied = Awaited<ReturnType<typeof syncObjects>>;

/** Converges the Kubernetes objects. This restarts no pod: the StatefulSet leaves running pods as they are. */
export async function syncObjects(context: Context, observed: Observed) {
  const { cluster, config, now, children } = context;
  const live = observed.statefulSet;
  refuseUnmanageable(context, live);
  const existing = live?.spec?.template ?? observed.members[0]?.pod;
  const store = patroniStore(existing, config);
  const instances = wantedReplicas(cluster, config, live);
  const version = podVersion(cluster, config, { existing, members: observed.members, now });
  const { template, additions, warnings } = podTemplate(cluster, config, { ...observed, existing, version });
  const templates = { wanted: template, live: live?.spec?.template };

  const [members, claims] = await allFinished([
    syncPods(context, observed.members, templates, additions),
    syncClaims(context, observed),
    syncPatroniObjects(context, observed, store, instances),
  ]);

  const present = live?.spec?.replicas ?? (members.at(-1)?.ordinal ?? -1) + 1;
  const replicas = members.some(isUpgrading) ? present : safeReplicas(instances, present, members);
  const { primary, critical } = budgets(cluster, config, { instances, members });
  const [written] = await allFinished([
    syncStatefulSet(context, statefulSet(cluster, config, template, replicas), live),
    children.apply(resources.PodDisruptionBudget, primary, observed.budgets.primary),
    children.apply(resources.PodDisruptionBudget, critical, observed.budgets.critical),
  ]);
  return {
    statefulSet: written,
    templates,
    store,
    instances,
    members,
    growthRefused: claims.refusal,
    warnings: [...warnings, ...claims.warnings],
  };
}
