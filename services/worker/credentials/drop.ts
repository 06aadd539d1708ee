import { z } from 'zod';
import type { RoleState } from '../../../shared/domain/roles/state.ts';
import { describeFailure, ident, joinStatement, literal, type SqlChange } from '../../../shared/domain/sql.ts';
import { applyChanges } from '../../../shared/postgres/changes.ts';
import { type Foothold, readFootholds } from '../../../shared/postgres/role-catalog.ts';
import type { Server } from '../../../shared/postgres/server.ts';
import type { Session } from '../../../shared/postgres/session.ts';
import { messageOf } from '../../../shared/runtime/retry.ts';
import type { ServerRoles } from './server-roles.ts';

/** A role, and who gets what it owns in a database with the given owner. */
export interface Bequest {
  role: RoleState;
  heirIn: (databaseOwner: string) => string;
}

const namedLike = ({ name, marker }: RoleState) => marker?.loginOf ?? name;

/** A lesser administrator has to be a member of a role to end its sessions, or to move objects from or to it. */
export async function gainPrivilegesOf({ context, session }: ServerRoles, names: readonly string[]): Promise<string[]> {
  if (session.superuser || names.length === 0) return [];
  const lacking = await session.query(
    z.object({ name: z.string() }),
    "SELECT rolname AS name FROM pg_roles WHERE rolname = ANY ($1) AND NOT pg_has_role(oid, 'USAGE')",
    [names],
  );
  const changes = lacking.map(({ name }) => ({
    effect: { action: 'join', kind: 'Role', name },
    statements: [joinStatement(name, session.version)],
  }));
  return (await applyChanges(session, context.perform, changes)).map(describeFailure);
}

/**
 * Hands what the roles own to their heirs, in every database. With `strip`, their privileges go too, in the same
 * transaction, so that DROP OWNED finds no object to drop. Returns the problem of each role for which it failed.
 */
async function handOver(roles: ServerRoles, server: Server, bequests: readonly Bequest[], strip: boolean) {
  const problems = new Map<string, string>();
  if (bequests.length === 0) return problems;
  const heirs = new Map(bequests.map(({ role, heirIn }) => [role.name, heirIn]));
  const footholds = (await readFootholds(roles.session, [...heirs.keys()])).filter(({ owns }) => owns || strip);
  const heirOf = ({ role, databaseOwner }: Foothold) => heirs.get(role)?.(databaseOwner) ?? role;
  await gainPrivilegesOf(
    roles,
    footholds.flatMap((foothold) => [foothold.role, heirOf(foothold)]),
  );

  const changeFor = (foothold: Foothold): SqlChange => ({
    effect: { action: 'reassign the objects of', kind: 'Role', name: foothold.role },
    statements: [
      `REASSIGN OWNED BY ${ident(foothold.role)} TO ${ident(heirOf(foothold))}`,
      ...(strip ? [`DROP OWNED BY ${ident(foothold.role)}`] : []),
    ],
  });
  for (const database of new Set(footholds.map((foothold) => foothold.database))) {
    const here = footholds.filter((foothold) => foothold.database === database);
    const apply = (session: Session) => applyChanges(session, roles.context.perform, here.map(changeFor));
    try {
      for (const failure of await server.withSession(database, apply))
        problems.set(failure.change.effect.name, `${describeFailure(failure)}, in database ${database}`);
    } catch (error) {
      // A database's owner can close it or make it read-only, which must not stop a rotation.
      for (const { role } of here)
        problems.set(role, `cannot reassign the objects of role ${role}: ${messageOf(error)}`);
    }
  }
  return problems;
}

/** Returns what failed. */
export async function reassignOwned(roles: ServerRoles, server: Server, bequests: readonly Bequest[]) {
  return [...(await handOver(roles, server, bequests, false)).values()];
}

/** Drops roles that can no longer log in. Their objects are reassigned, never dropped. */
export async function dropRoles(roles: ServerRoles, server: Server, bequests: readonly Bequest[]): Promise<void> {
  const problems = await handOver(roles, server, bequests, true);
  const changes = bequests
    .filter(({ role }) => !problems.has(role.name))
    .map(({ role: { name } }) => ({
      effect: { action: 'drop', kind: 'Role', name, event: 'RoleDropped' },
      statements: [`DROP ROLE ${ident(name)}`],
    }));
  for (const failure of await applyChanges(roles.session, roles.context.perform, changes))
    problems.set(failure.change.effect.name, describeFailure(failure));
  for (const { role } of bequests) {
    const message = problems.get(role.name);
    if (message) roles.findings.push({ role: namedLike(role), reason: 'RoleFailed', message });
    else roles.catalog.delete(role.name);
  }
}

/** Ends every session of the logins but this one, and Patroni's, which come through the local socket. */
export function disconnection(logins: readonly string[]): SqlChange {
  const statement = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE usename IN (${logins.map(literal).join(', ')}) AND backend_type IN ('client backend', 'walsender')
      AND pid <> pg_backend_pid() AND (usename <> session_user OR client_port > 0)`;
  const effect = { action: 'end the sessions of', kind: 'Role', name: logins.join(', '), detail: '' };
  // Inside a transaction, the list of sessions stays as it was when first read.
  return { effect, statements: logins.length > 0 ? ['SELECT pg_stat_clear_snapshot()', statement] : [] };
}
