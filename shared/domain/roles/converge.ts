import { digest } from '../digest.ts';
import { type RoleChange, roleChange } from './change.ts';
import { flagOf } from './flags.ts';
import type { Marker } from './marker.ts';
import { attributeDefaults, attributeNames, type DesiredRole } from './model.ts';
import { lowerCased } from './settings.ts';
import { blankRole, type Catalog, type RoleState } from './state.ts';

export const driftRepaired = 'DriftRepaired';

/** A desired role, or a dated login of one. */
export type Target = Omit<DesiredRole, 'isOwner' | 'adopt' | 'credential'> &
  Pick<Marker, 'loginOf'> &
  Partial<Pick<RoleState, 'databaseSettings'>>;

/** Why the manifest `owner` may not manage the role that the server has under a desired name. */
export function claimRefusal(desired: DesiredRole, found: RoleState | undefined, owner: string): string | undefined {
  if (found?.marker?.loginOf) return `is a dated login of ${JSON.stringify(found.marker.loginOf)}`;
  if (!found || found.marker?.owner === owner) return undefined;
  const holder = found.marker?.owner;
  // A clone or a promoted standby starts out with the markers of its source.
  const inherited = holder?.startsWith('postgresql/') && owner.startsWith('postgresql/');
  if (holder && !inherited && !found.marker?.removed) return `is managed by ${holder}`;
  return desired.adopt ? undefined : 'exists already; to take it over, set adopt: true in its userOptions';
}

/** The role as it should be: what the target asks for, less what pgherd once set and it no longer asks for. */
function converged(target: Target, found: RoleState, owner: string, made: boolean | undefined): RoleState {
  const { marker } = found;
  const stated = attributeNames.filter((name) => target.attributes[name] !== undefined);
  const takenBack = made ? attributeNames : (marker?.attributes ?? []);
  const defaults = Object.fromEntries(takenBack.map((name) => [name, attributeDefaults[name]]));
  const settings = lowerCased(target.settings);
  const othersSettings = Object.entries(found.settings).filter(([name]) => !marker?.settings?.includes(name));
  const othersGroups = found.memberOf.filter((group) => !marker?.memberOf?.includes(group));
  return {
    ...found,
    name: target.name,
    attributes: { ...found.attributes, ...defaults, ...target.attributes },
    connectionLimit: target.connectionLimit ?? (marker?.connectionLimit ? -1 : found.connectionLimit),
    memberOf: [...new Set([...othersGroups, ...target.memberOf])],
    // Two roles cannot be members of each other, so an administrator of the role gives way to its membership.
    admins: found.admins.filter((admin) => !target.memberOf.includes(admin)),
    settings: { ...Object.fromEntries(othersSettings), ...settings },
    databaseSettings: target.databaseSettings ?? found.databaseSettings,
    marker: {
      ...marker,
      ...(marker?.owner !== owner && { revision: undefined }),
      owner,
      origin: target.origin,
      made,
      loginOf: target.loginOf,
      asked: digest([target.attributes, target.memberOf, settings, target.connectionLimit, target.databaseSettings]),
      attributes: made ? [] : stated,
      memberOf: target.memberOf,
      settings: Object.keys(settings),
      connectionLimit: target.connectionLimit !== undefined,
      onRemoval: target.onRemoval,
      reassignTo: target.reassignTo,
      removed: undefined,
      formerName: undefined,
    },
  };
}

/**
 * Creates a role without its memberships, which have to wait until every role exists. A dated login is known by its
 * membership, so it never exists without it.
 */
export function planCreation(target: Target, owner: string, event?: string): RoleChange {
  const memberOf = target.loginOf ? [target.loginOf] : [];
  const after = converged({ ...target, memberOf }, blankRole(target.name), owner, true);
  return roleChange(undefined, after, { event });
}

export function planUpdate(target: Target, found: RoleState, catalog: Catalog, owner: string): RoleChange {
  const made = found.marker?.made;
  const after = converged(target, found, owner, made);
  const admin = made && target.admin !== target.name ? catalog.get(target.admin ?? '') : undefined;
  const lacksAdmin = admin && !after.admins.includes(admin.name) && !isMember(after, admin.name, catalog);
  if (lacksAdmin) after.admins = [...after.admins, admin.name];
  // The manifest asks for what it asked before, so any difference was made by hand.
  const drifted = !lacksAdmin && !found.marker?.removed && found.marker?.asked === after.marker?.asked;
  return roleChange(found, after, { event: drifted ? driftRepaired : undefined });
}

function isMember(role: RoleState, group: string, catalog: Catalog): boolean {
  const reached = new Set(role.memberOf);
  for (const name of reached) for (const next of catalog.get(name)?.memberOf ?? []) reached.add(next);
  return reached.has(group);
}

/** What a role that pgherd took over has beyond its definition. It is reported, never revoked. */
export function foundExtras(desired: DesiredRole, found: RoleState, catalog: Catalog): string[] {
  if (found.marker?.made || desired.origin === 'system') return [];
  const attributes = attributeNames.filter(
    (name) => desired.attributes[name] === undefined && found.attributes[name] !== attributeDefaults[name],
  );
  // An owner holds the roles of its prepared database as their administrator.
  const isAdmin = (group: string) => desired.origin === 'prepared' && catalog.get(group)?.admins.includes(found.name);
  const groups = found.memberOf.filter((group) => !desired.memberOf.includes(group) && !isAdmin(group));
  return [
    ...attributes.map((name) => flagOf(name, found.attributes[name])),
    ...groups.map((group) => `membership in ${group}`),
  ];
}
