import { type Effect, markAction } from '../../contract/jobs.ts';
import { effectOf, ident, literal, type SqlChange } from '../sql.ts';
import { flagOf } from './flags.ts';
import { formatComment } from './marker.ts';
import { attributeNames } from './model.ts';
import { settingClauses } from './settings.ts';
import { blankRole, type RoleState } from './state.ts';

export interface RoleChange extends SqlChange {
  after: RoleState;
}

/** Only what differs is named, since a lesser administrator may not even restate NOSUPERUSER. */
function optionClauses(before: RoleState, after: RoleState): string[] {
  const changed = attributeNames.filter((name) => before.attributes[name] !== after.attributes[name]);
  const clauses = changed.map((name) => flagOf(name, after.attributes[name]));
  if (before.connectionLimit !== after.connectionLimit) clauses.push(`CONNECTION LIMIT ${after.connectionLimit}`);
  if (before.verifier !== after.verifier) clauses.push(`PASSWORD ${after.verifier ? literal(after.verifier) : 'NULL'}`);
  if (before.validUntil !== after.validUntil) {
    const until = after.validUntil === undefined ? 'infinity' : new Date(after.validUntil).toISOString();
    clauses.push(`VALID UNTIL ${literal(until)}`);
  }
  return clauses;
}

const added = (before: string[], after: string[]) => after.filter((name) => !before.includes(name));

/** A plain REVOKE reaches only the administrator's own grant, and merely warns if the grant is someone else's. */
function revocations({ grants }: RoleState, group: string, member: string): string[] {
  const revoke = `REVOKE ${ident(group)} FROM ${ident(member)}`;
  const known = grants.filter((grant) => grant.group === group && grant.member === member);
  return known.length > 0 ? known.map(({ grantor }) => `${revoke} GRANTED BY ${ident(grantor)}`) : [revoke];
}

/** A grant keeps the INHERIT that its member had at the time, so the listed memberships have to follow a change. */
function inheritanceStatements(before: RoleState, { name, attributes: { inherit }, marker }: RoleState): string[] {
  if (before.attributes.inherit === inherit) return [];
  const option = `WITH INHERIT ${inherit ? 'TRUE' : 'FALSE'}`;
  return before.grants
    .filter((grant) => grant.member === name && grant.inherit !== inherit && marker?.memberOf?.includes(grant.group))
    .map(({ group, grantor }) => `GRANT ${ident(group)} TO ${ident(name)} ${option} GRANTED BY ${ident(grantor)}`);
}

function membershipStatements(before: RoleState, after: RoleState): string[] {
  const role = ident(after.name);
  return [
    ...added(after.admins, before.admins).flatMap((admin) => revocations(before, after.name, admin)),
    ...added(after.memberOf, before.memberOf).flatMap((group) => revocations(before, group, after.name)),
    ...inheritanceStatements(before, after),
    ...added(before.memberOf, after.memberOf).map((group) => `GRANT ${ident(group)} TO ${role}`),
    ...added(before.admins, after.admins).map((admin) => `GRANT ${role} TO ${ident(admin)} WITH ADMIN OPTION`),
  ];
}

function settingStatements(before: RoleState, after: RoleState): string[] {
  const alter = `ALTER ROLE ${ident(after.name)}`;
  const statements = settingClauses(before.settings, after.settings).map((clause) => `${alter} ${clause}`);
  for (const { database, settings } of after.databaseSettings) {
    const present = before.databaseSettings.find((other) => other.database === database)?.settings ?? {};
    for (const clause of settingClauses(present, settings))
      statements.push(`${alter} IN DATABASE ${ident(database)} ${clause}`);
  }
  return statements;
}

const commentOf = ({ note, marker }: RoleState) => formatComment(note, marker);

/** The SQL that turns `before` (undefined if the role is missing) into `after`. It has no statements if they agree. */
export function roleChange(before: RoleState | undefined, after: RoleState, notes: Partial<Effect> = {}): RoleChange {
  const from = before ?? blankRole(after.name);
  const role = ident(after.name);
  const options = optionClauses(from, after);
  const statements: string[] = [];
  if (from.name !== after.name) statements.push(`ALTER ROLE ${ident(from.name)} RENAME TO ${role}`);
  if (!before || options.length > 0) statements.push([before ? 'ALTER' : 'CREATE', 'ROLE', role, ...options].join(' '));
  statements.push(...membershipStatements(from, after), ...settingStatements(from, after));

  const named = { action: before ? 'update' : 'create', kind: 'Role', name: after.name };
  // The marker is bookkeeping, and its fingerprint belongs in no history or plan.
  const effect =
    statements.length > 0 ? effectOf({ effect: { ...named, ...notes }, statements }) : { ...named, action: markAction };
  if (commentOf(from) !== commentOf(after)) statements.push(`COMMENT ON ROLE ${role} IS ${literal(commentOf(after))}`);
  return { effect: { detail: '', ...effect }, statements, after };
}
