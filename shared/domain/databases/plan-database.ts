// The part of a database that is set from outside it: its existence, its owner and who may connect.
import { describeProblem } from '../../contract/cluster.ts';
import { ident, literal, type SqlChange } from '../sql.ts';
import { notesIn, withNotes } from './comment.ts';
import type { DesiredDatabase } from './desired.ts';
import type { ObservedDatabase, ObservedServer } from './observed.ts';
import { type Claimant, mergePlans, type Plan, quoted } from './plan.ts';
import { creatorsOf } from './privileges.ts';

function ownerOf(desired: DesiredDatabase, live: ObservedDatabase | undefined): string | undefined {
  return desired.owner ?? live?.owner ?? desired.prepared?.roles.owner;
}

function claimProblem({ name, adopt }: DesiredDatabase, live: ObservedDatabase, { manager, usable }: Claimant) {
  const current = notesIn(live.comment).manager;
  if (manager === undefined || current === manager) return undefined;
  if (current !== undefined) return `the database is managed by ${current}, as its comment says`;
  // Ownership also covers the moment between CREATE DATABASE and its comment, which cannot share a transaction.
  if (adopt || usable.has(live.owner)) return undefined;
  return `the database exists and belongs to ${quoted(live.owner)}; to manage it, set databaseOptions.${name}.adopt: true`;
}

function ownerProblem(owner: string, server: ObservedServer, { manager, usable }: Claimant) {
  if (usable.has(owner) || owner === server.administrator) return undefined;
  if (manager === undefined && server.assumable.has(owner)) return undefined;
  return `its owner ${quoted(owner)} is not a working role of this manifest; list it under users, or fix it there`;
}

/** Why nothing at all is done to the database. */
export function databaseRefusal(desired: DesiredDatabase, server: ObservedServer, claimant: Claimant) {
  const live = server.databases.get(desired.name);
  const owner = ownerOf(desired, live);
  let message = live && claimProblem(desired, live, claimant);
  if (owner === undefined) message ??= 'there is no such database; to create it, list it under databases';
  else if (owner !== live?.owner) message ??= ownerProblem(owner, server, claimant);
  return message === undefined ? undefined : describeProblem({ path: desired.path, message });
}

/** An administrator who is no superuser can give objects to a role, and set its defaults, only as a member of it. */
export function planMemberships(databases: DesiredDatabase[], server: ObservedServer, { usable }: Claimant) {
  if (server.superuser) return [];
  const owners = databases.flatMap((desired) => {
    return [desired.owner, server.databases.get(desired.name)?.owner, ...creatorsOf(desired)];
  });
  const options = server.version >= 16 ? ' WITH INHERIT TRUE, SET TRUE' : '';
  return [...new Set(owners)].flatMap((role): SqlChange[] => {
    if (role === undefined || !usable.has(role) || server.assumable.get(role)) return [];
    const statements = [`GRANT ${ident(role)} TO ${ident(server.administrator)}${options}`];
    return [{ effect: { action: 'join', kind: 'Role', name: role }, statements }];
  });
}

interface Situation {
  desired: DesiredDatabase;
  live: ObservedDatabase;
  owner: string;
  server: ObservedServer;
  claimant: Claimant;
}

function planConnect({ desired, live, owner, server, claimant }: Situation) {
  const database = `DATABASE ${ident(desired.name)}`;
  const { revokedPublic } = notesIn(live.comment);
  if (!desired.connect) {
    return { statements: revokedPublic ? [`GRANT CONNECT ON ${database} TO PUBLIC`] : [], revokedPublic: false };
  }

  const { listed, implied } = desired.connect;
  const exists = (role: string) => claimant.usable.has(role) || server.assumable.has(role);
  const allowed = new Set([...listed.filter(exists), ...implied.filter((role) => claimant.usable.has(role))]);
  // A change of owner moves the former owner's privileges to the new one.
  const holders = live.mayConnect.filter((role) => role !== live.owner);
  const exempt = [owner, server.administrator, ...implied];
  const extra = holders.filter((role) => !allowed.has(role) && !exempt.includes(role)).map(ident);
  if (live.publicMayConnect) extra.unshift('PUBLIC');
  const missing = [...allowed].filter((role) => role !== owner && !holders.includes(role)).map(ident);

  const statements: string[] = [];
  if (extra.length > 0) statements.push(`REVOKE CONNECT ON ${database} FROM ${extra.join(', ')} CASCADE`);
  if (missing.length > 0) statements.push(`GRANT CONNECT ON ${database} TO ${missing.join(', ')}`);
  const path = ['spec', 'databaseOptions', desired.name, 'connect'];
  const problems = listed
    .filter((role) => !exists(role))
    .map((role) => describeProblem({ path, message: `there is no role ${quoted(role)}` }));
  return { statements, problems, revokedPublic: revokedPublic || live.publicMayConnect };
}

function planSettings(situation: Situation): Partial<Plan> {
  const { desired, live, owner, claimant } = situation;
  const { name } = desired;
  const connect = planConnect(situation);
  const notes = notesIn(live.comment);
  const manager = claimant.manager ?? notes.manager;

  const statements = owner === live.owner ? [] : [`ALTER DATABASE ${ident(name)} OWNER TO ${ident(owner)}`];
  statements.push(...connect.statements);
  if (manager !== notes.manager || connect.revokedPublic !== notes.revokedPublic) {
    const comment = withNotes(live.comment, { manager, revokedPublic: connect.revokedPublic });
    statements.push(`COMMENT ON DATABASE ${ident(name)} IS ${literal(comment)}`);
  }
  return {
    changes: [{ effect: { action: 'update', kind: 'Database', name }, statements }],
    problems: connect.problems,
  };
}

/** For a database that is not refused. `create` comes first, and if it fails nothing may follow. */
export function planDatabase(desired: DesiredDatabase, server: ObservedServer, claimant: Claimant) {
  const { name } = desired;
  const found = server.databases.get(name);
  const owner = ownerOf(desired, found) ?? server.administrator;
  const live = found ?? { name, owner, comment: '', publicMayConnect: true, mayConnect: [] };
  const create: SqlChange = {
    effect: { action: 'create', kind: 'Database', name, event: 'DatabaseCreated' },
    statements: [`CREATE DATABASE ${ident(name)} OWNER ${ident(owner)}`],
    alone: true,
  };
  const settings = mergePlans([planSettings({ desired, live, owner, server, claimant })]);
  return { owner, create: found ? undefined : mergePlans([{ changes: [create] }]), settings };
}
