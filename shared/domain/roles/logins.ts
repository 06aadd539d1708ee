import { parseDatedLogin } from '../credentials/names.ts';
import type { Target } from './converge.ts';
import type { DesiredRole } from './model.ts';
import type { Catalog, RoleState } from './state.ts';

/**
 * The dated logins of each role, known by name and membership together. A marker alone proves nothing, since whoever
 * can create a role can write its comment. Those of Zalando's operator have none, and count only for `withUnmarked`.
 */
export function loginsByRole(catalog: Catalog, withUnmarked: ReadonlySet<string>, declared: ReadonlySet<string>) {
  const logins = new Map<string, RoleState[]>();
  for (const login of catalog.values()) {
    if (declared.has(login.name)) continue;
    const groups = login.memberOf.filter((group) =>
      login.marker ? login.marker.loginOf === group : withUnmarked.has(group),
    );
    const role = groups.find((group) => parseDatedLogin(group, login.name));
    if (role === undefined) continue;
    const known = logins.get(role);
    if (known) known.push(login);
    else logins.set(role, [login]);
  }
  return logins;
}

/** A dated login mirrors its role, and acts as that role, so that what it creates outlives it. */
export function loginTarget(name: string, desired: DesiredRole, role: RoleState, found: RoleState | undefined): Target {
  // A login that was there before pgherd may own tables, which it could not reach while acting as the role.
  const actsAsRole = !found || found.marker?.made;
  return {
    name,
    origin: desired.origin,
    loginOf: role.name,
    attributes: { ...role.attributes, inherit: true },
    memberOf: [role.name],
    settings: { ...(actsAsRole && { role: role.name }), ...role.settings },
    databaseSettings: role.databaseSettings,
    connectionLimit: role.connectionLimit,
  };
}

/** A replaced login follows its role too, so that it keeps nothing that the role has lost. It never regains LOGIN. */
export function oldLoginTarget(desired: DesiredRole, role: RoleState, login: RoleState): Target {
  const target = loginTarget(login.name, desired, role, login);
  const working = login.attributes.login && login.marker?.credential !== 'ended';
  return { ...target, attributes: { ...target.attributes, login: role.attributes.login && working } };
}
