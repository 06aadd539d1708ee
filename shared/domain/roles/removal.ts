import type { Cluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import type { RemovalPolicy } from '../../contract/manifest/credential-additions.ts';
import { ownerKey } from '../apply-plan.ts';
import { nameProblem } from '../sql-names.ts';
import { type RoleChange, roleChange } from './change.ts';
import type { Marker } from './marker.ts';
import type { DesiredRoles } from './model.ts';
import { ownOptions } from './options.ts';
import { type Catalog, type RoleState, withMarker, withoutLogin } from './state.ts';

export interface Removal {
  role: RoleState;
  logins: RoleState[];
  policy: RemovalPolicy;
  reassignTo: string | undefined;
}

function policyOf(name: string, marker: Marker, cluster: Cluster, config: Config): RemovalPolicy {
  if (marker.origin === 'team') return config.enable_team_member_deprecation ? 'disable' : 'retain';
  const byManifest = marker.origin === 'manifest' || marker.origin === 'prepared';
  // A later change of the default does not reach a role that was let go.
  const remembered = marker.removed === 'retain' ? 'retain' : marker.onRemoval;
  const fallback = byManifest ? cluster.spec.userDefaults?.onRemoval : undefined;
  const policy = ownOptions(cluster, name).onRemoval ?? remembered ?? fallback ?? 'disable';
  return policy === 'drop' && Object.values(cluster.spec.databases).includes(name) ? 'disable' : policy;
}

/** The roles that this manifest managed and no longer declares. */
export function findRemovals(
  { cluster, config }: { cluster: Cluster; config: Config },
  desired: DesiredRoles,
  catalog: Catalog,
  logins: ReadonlyMap<string, RoleState[]>,
): Removal[] {
  const spared = new Set([...desired.roles.map(({ name }) => name), ...desired.held, ...config.protected_role_names]);
  const owner = ownerKey(cluster);
  return [...catalog.values()].flatMap((role) => {
    const { name, marker } = role;
    if (marker?.owner !== owner || marker.loginOf || spared.has(name)) return [];
    if (marker.origin === 'system' || desired.heldOrigins.has(marker.origin)) return [];
    // Whoever can create a role can write its marker, so only the manifest can make a superuser the heir.
    const remembered = catalog.get(marker.reassignTo ?? '')?.attributes.superuser ? undefined : marker.reassignTo;
    const reassignTo = ownOptions(cluster, name).reassignTo ?? remembered ?? cluster.spec.userDefaults?.reassignTo;
    return [{ role, logins: logins.get(name) ?? [], policy: policyOf(name, marker, cluster, config), reassignTo }];
  });
}

/** Ends the logins of a removed role, unless it is retained. Dropping it comes afterwards. */
export function planRemoval({ role, logins, policy }: Removal, catalog: Catalog, config: Config): RoleChange[] {
  const marked = withMarker(role, { removed: policy });
  if (policy === 'retain') return [roleChange(role, marked)];
  const notes = { action: 'disable', event: 'RoleDisabled' };
  let after = withoutLogin(marked);
  const leaverName = role.name + config.role_deletion_suffix;
  const isLeaver = role.marker?.origin === 'team' && !role.marker.formerName;
  if (isLeaver && !catalog.has(leaverName) && !nameProblem(leaverName))
    after = { ...withMarker(after, { formerName: role.name }), name: leaverName };
  return [...logins.map((login) => roleChange(login, withoutLogin(login), notes)), roleChange(role, after, notes)];
}
