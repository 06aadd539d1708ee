import type { Cluster, ManagedCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import { pooledRoles } from '../features.ts';
import type { RoleDefinition } from './model.ts';
import { preparedDefinitions } from './prepared.ts';

export const streamUser = 'fes_user';

export function poolerUser({ spec }: ManagedCluster, config: Config): string {
  return spec.connectionPooler?.user || config.connection_pooler_user;
}

/** The roles that a cluster's own pods use. */
function serviceDefinitions(cluster: ManagedCluster, config: Config): RoleDefinition[] {
  const definitions: RoleDefinition[] = [
    { name: config.super_username, origin: 'system', flags: ['superuser'], secret: {} },
    { name: config.replication_username, origin: 'system', flags: ['replication'], secret: {} },
  ];
  if (pooledRoles(cluster).length > 0)
    definitions.push({ name: poolerUser(cluster, config), origin: 'pooler', flags: [], secret: {} });
  if (cluster.spec.streams?.length)
    definitions.push({ name: streamUser, origin: 'stream', flags: ['replication'], secret: {} });
  return definitions;
}

function manifestDefinitions({ kind, spec }: Cluster, config: Config): RoleDefinition[] {
  const owned = new Map<string, string[]>();
  for (const [database, owner] of Object.entries(spec.databases)) owned.getOrInsert(owner, []).push(database);
  const admin = kind === 'postgresql' && config.enable_admin_role_for_users ? config.team_admin_role : undefined;

  return Object.entries(spec.users).map(([name, flags]) => ({
    name,
    origin: 'manifest',
    path: ['spec', 'users', name],
    flags,
    admin,
    isOwner: owned.has(name),
    databases: owned.get(name),
    secret: { namespace: config.enable_cross_namespace_secret && name.includes('.') ? name.split('.')[0] : undefined },
  }));
}

/** Every role that the manifest and the configuration imply. */
export function roleDefinitions(cluster: Cluster, config: Config): RoleDefinition[] {
  return [
    ...(cluster.kind === 'postgresql' ? serviceDefinitions(cluster, config) : []),
    ...preparedDefinitions(cluster, config),
    ...manifestDefinitions(cluster, config),
  ];
}
