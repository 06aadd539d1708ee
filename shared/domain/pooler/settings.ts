import type { ManagedCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import { baseLabels, fullLabels } from '../child-metadata.ts';
import type { ServiceRole } from '../features.ts';
import { Stalled } from '../outcome.ts';
import { serviceName } from '../services/names.ts';

/** Its value is the pooler's name. The pooler's Service selects by it alone. */
export const poolerLabel = 'connection-pooler';

/** Of the Deployment and the Service alike. */
export const poolerName = (cluster: Pick<ManagedCluster, 'name'>, role: ServiceRole) =>
  serviceName(cluster, `${role}Pooler`);

export const userListName = (cluster: Pick<ManagedCluster, 'name'>, role: ServiceRole) =>
  `${poolerName(cluster, role)}-u`;

/** The labels that select one pooler's pods, and those that describe them. */
export function poolerLabels(cluster: ManagedCluster, config: Config, role: ServiceRole) {
  const own = { application: 'db-connection-pooler', [poolerLabel]: poolerName(cluster, role) };
  return {
    selecting: { ...baseLabels(cluster, config), ...own },
    describing: { ...fullLabels(cluster, config), ...own, [config.pod_role_label]: role },
  };
}

export function poolerInstances({ spec }: ManagedCluster, config: Config): number {
  return spec.connectionPooler?.numberOfInstances ?? config.connection_pooler_number_of_instances;
}

/** As the image writes it into PgBouncer's query: without quotes, so PostgreSQL reads it in lower case. */
export function poolerSchema({ spec }: ManagedCluster, config: Config): string {
  const schema = spec.connectionPooler?.schema || config.connection_pooler_schema;
  if (/^[A-Za-z_]\w{0,62}$/.test(schema)) return schema;
  const field = spec.connectionPooler?.schema ? 'spec.connectionPooler.schema' : 'connection_pooler_schema';
  throw new Stalled('InvalidPooler', `${field} may hold only letters, digits and "_", at most 63, and no digit first`);
}
