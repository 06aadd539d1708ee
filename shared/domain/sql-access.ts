import type { Cluster } from '../contract/cluster.ts';
import type { Config } from '../contract/config/index.ts';
import { instanceCount } from './workload/statefulset.ts';

/** Why pgherd sends no SQL to the cluster. Undefined if it does. */
export function whyNoSql(cluster: Cluster, config: Config): string | undefined {
  if (!config.enable_database_access) return 'enable_database_access is false';
  if (cluster.kind === 'ExternalPostgres') return undefined;
  if (cluster.spec.standby) return 'the cluster is a standby';
  return instanceCount(cluster, config) === 0 ? 'the cluster has no instances' : undefined;
}
