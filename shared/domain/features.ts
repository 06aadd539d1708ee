import type { Cluster } from '../contract/cluster.ts';
import type { Config } from '../contract/config/index.ts';
import { conditionTypes, type ReconcileKind, reconcileKinds } from '../contract/jobs.ts';
import { requests } from '../contract/markers.ts';
import type { Metadata } from '../contract/objects.ts';
import { rotationRequests } from './credentials/requests.ts';
import { instanceCount } from './workload/statefulset.ts';

export type ServiceRole = 'master' | 'replica';

/** The roles that have a connection pooler. A `connectionPooler` block alone turns on the primary's. */
export function pooledRoles(cluster: Cluster): ServiceRole[] {
  if (cluster.kind !== 'postgresql') return [];
  const { enableConnectionPooler, enableReplicaConnectionPooler, connectionPooler } = cluster.spec;
  const roles: ServiceRole[] = (enableConnectionPooler ?? connectionPooler !== undefined) ? ['master'] : [];
  return enableReplicaConnectionPooler ? [...roles, 'replica'] : roles;
}

export const coreKinds: readonly ReconcileKind[] = [
  'secret-sync',
  'user-init',
  'password-rotation',
  'service-reconcile',
];

/** The job kinds that the manifest asks for. Each must be done before the cluster is Ready. */
export function wantedKinds(cluster: Cluster, config: Config): ReconcileKind[] {
  if (cluster.kind !== 'postgresql') return [...coreKinds];
  const kinds: ReconcileKind[] = ['secret-sync', 'service-reconcile', 'workload'];
  // Without instances there is no role to make or to rotate, at most a request to refuse.
  if (instanceCount(cluster, config) > 0) kinds.push('user-init', 'password-rotation');
  else if (rotationRequests(cluster.annotations).length > 0) kinds.push('password-rotation');
  if (pooledRoles(cluster).length > 0) kinds.push('pooler');
  if (cluster.spec.enableLogicalBackup) kinds.push('logical-backup');
  if (cluster.spec.streams?.length) kinds.push('streams');
  return kinds;
}

/** The wanted kinds, and those that still show a condition and so may have something to clean up. */
export function usedKinds(cluster: Cluster, config: Config): ReconcileKind[] {
  const shown = new Set(cluster.status.conditions?.map(({ type }) => type));
  const wanted = wantedKinds(cluster, config);
  return reconcileKinds.filter((kind) => wanted.includes(kind) || shown.has(conditionTypes[kind]));
}

export function isHandledBy(controllerId: string, { annotations }: Metadata): boolean {
  return (annotations?.[requests.controller] ?? '') === controllerId;
}

export function isPausedManifest({ annotations }: Pick<Metadata, 'annotations'>): boolean {
  return annotations?.[requests.paused] === 'true';
}
