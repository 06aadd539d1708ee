import type { Cluster } from '../../contract/cluster.ts';
import type { ServiceRole } from '../features.ts';

/** A `postgresql` has up to four Services. */
export type ServiceSlot = ServiceRole | `${ServiceRole}Pooler`;

export const postgresPort = 5432;

const suffixes = { master: '', replica: '-repl', masterPooler: '-pooler', replicaPooler: '-pooler-repl' };

/** A pooler's Deployment has the name of its Service. */
export function serviceName(cluster: Pick<Cluster, 'name'>, slot: ServiceSlot): string {
  return cluster.name + suffixes[slot];
}

export function servicePort(cluster: Cluster, slot: ServiceSlot): number {
  return cluster.kind === 'postgresql'
    ? (cluster.spec.services?.[slot]?.port ?? postgresPort)
    : cluster.spec.server.port;
}
