import type { ManagedCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import type { Desired, PodDisruptionBudget } from '../../contract/objects.ts';
import { baseLabels, childMetadata } from '../child-metadata.ts';
import type { Member } from './members.ts';
import { criticalOperationLabel } from './pod-metadata.ts';
import { isUpgrading } from './upgrade.ts';

export function budgetNames({ name }: Pick<ManagedCluster, 'name'>, config: Config) {
  return {
    primary: config.pdb_name_format.replaceAll('{cluster}', name),
    critical: `postgres-${name}-critical-op-pdb`,
  };
}

export function budgets(
  cluster: ManagedCluster,
  config: Config,
  { instances, members }: { instances: number; members: readonly Member[] },
): Record<'primary' | 'critical', Desired<PodDisruptionBudget>> {
  const names = budgetNames(cluster, config);
  const protects = config.enable_pod_disruption_budget && instances > 0;
  const budget = (name: string, labels: Record<string, string>, limit: PodDisruptionBudget['spec']) => ({
    metadata: childMetadata(cluster, config, { name }),
    spec: { ...limit, selector: { matchLabels: { ...baseLabels(cluster, config), ...labels } } },
  });

  // A lone pod has nobody to hand over to. Letting the drain evict it means that a cordon alone costs no downtime.
  const drains = instances === 1 && members.some((member) => member.onCordonedNode);
  const primaryLabels = config.pdb_master_label_selector ? { [config.pod_role_label]: 'master' } : {};
  // Patroni takes its label off every pod that is not being initialised, so an upgrade widens the selector instead.
  const criticalLabels: Record<string, string> = members.some(isUpgrading) ? {} : { [criticalOperationLabel]: 'true' };
  return {
    primary: budget(names.primary, primaryLabels, {
      minAvailable: protects && !drains ? podsForWrites(cluster, config) : 0,
    }),
    critical: budget(names.critical, criticalLabels, { maxUnavailable: protects ? 0 : '100%' }),
  };
}

function podsForWrites({ spec: { patroni } }: ManagedCluster, config: Config): number {
  if (config.pdb_master_label_selector || !patroni?.synchronous_mode_strict) return 1;
  return 1 + (patroni.synchronous_node_count || 1);
}
