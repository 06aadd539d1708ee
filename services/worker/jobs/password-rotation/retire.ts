import type { Holding } from '../../../../shared/domain/credentials/credential.ts';
import { planExpiry } from '../../../../shared/domain/credentials/retirement.ts';
import { loginsByRole } from '../../../../shared/domain/roles/logins.ts';
import type { RoleState } from '../../../../shared/domain/roles/state.ts';
import { countConnections } from '../../../../shared/postgres/role-catalog.ts';
import type { Server } from '../../../../shared/postgres/server.ts';
import { type Bequest, dropRoles, reassignOwned } from '../../credentials/drop.ts';
import type { ServerRoles } from '../../credentials/server-roles.ts';
import type { Settled } from '../../credentials/settle.ts';
import { breakLocks, finishRevocation, isRevoking } from './revoke.ts';

function hasWorkingLogin(roles: ServerRoles, { published }: Holding): boolean {
  return published !== undefined && roles.own(published.username)?.marker?.credential === 'published';
}

/** The logins of a user that its Secret no longer names, the role itself among them, as they are now. */
export function oldLoginsOf({ roles, logins }: Settled, holding: Holding): RoleState[] {
  const { user, published } = holding;
  // Unless the published credential is known to work, the older ones are all that the user has.
  if (!published || !hasWorkingLogin(roles, holding)) return [];
  const names = [user.name, ...(logins.get(user.name) ?? []).map(({ name }) => name)];
  return names.filter((name) => name !== published.username).flatMap((name) => roles.own(name) ?? []);
}

function toTheirRoles(logins: readonly RoleState[]): Bequest[] {
  return logins.flatMap((role) => {
    const heir = role.marker?.loginOf;
    return heir ? [{ role, heirIn: () => heir }] : [];
  });
}

/** A login of Zalando's operator owns what it created. Its successor needs those objects from its first moment. */
export async function prepareSuccession(roles: ServerRoles, server: Server, due: readonly Holding[]): Promise<void> {
  const dated = due.filter(({ user, published }) => published?.username !== user.name);
  if (dated.length === 0) return;
  const logins = loginsByRole(roles.catalog, new Set(), new Set());
  // A failure holds up no rotation. It is tried again, and reported, once the login has been replaced.
  await reassignOwned(roles, server, toTheirRoles(dated.flatMap(({ user }) => logins.get(user.name) ?? [])));
}

/** Sets or reaches the end date of every replaced login, and drops the ended ones that nobody is connected as. */
export async function retireLogins(settled: Settled, server: Server) {
  const { roles, holdings } = settled;
  const { now } = roles.context;
  const allOld = () => holdings.flatMap((holding) => oldLoginsOf(settled, holding));
  const failed = await roles.apply(
    holdings.flatMap((holding) => {
      const revoke = isRevoking(roles, holding);
      return oldLoginsOf(settled, holding).map((login) => planExpiry(holding.user, login, now, { revoke }));
    }),
  );

  await breakLocks(settled);
  const revoking = holdings.filter((holding) => isRevoking(roles, holding));
  for (const holding of revoking) {
    const { user, published } = holding;
    const old = oldLoginsOf(settled, holding).map(({ name }) => name);
    const unfinished = old.some((name) => failed.has(name)) || !hasWorkingLogin(roles, holding);
    // After a change in place, the sessions of the old password have the name of the new one.
    const leaked = published?.username === user.name ? [...old, user.name] : old;
    if (!unfinished) await finishRevocation(roles, server, holding, leaked);
  }

  const connections = allOld().length > 0 ? await countConnections(roles.session) : new Map<string, number>();
  const isSpent = ({ name, marker }: RoleState) => marker?.credential === 'ended' && !connections.has(name);
  const lingering = allOld().filter((login) => !isSpent(login) && !login.marker?.made);
  const warnings = await reassignOwned(roles, server, toTheirRoles(lingering));
  await dropRoles(roles, server, toTheirRoles(allOld().filter(isSpent)));
  return { connections, warnings, revoked: revoking.some((holding) => !isRevoking(roles, holding)) };
}
