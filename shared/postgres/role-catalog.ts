import { z } from 'zod';
import { parseComment } from '../domain/roles/marker.ts';
import { lowerCased } from '../domain/roles/settings.ts';
import type { RoleSettings, RoleState } from '../domain/roles/state.ts';
import type { Session } from './session.ts';

const roleRow = z.object({
  name: z.string(),
  superuser: z.boolean(),
  login: z.boolean(),
  createdb: z.boolean(),
  createrole: z.boolean(),
  inherit: z.boolean(),
  replication: z.boolean(),
  bypassrls: z.boolean(),
  connectionLimit: z.number(),
  validUntil: z.number().or(z.literal(-Infinity)).nullable(),
  verifier: z.string().nullable(),
  comment: z.string(),
  memberOf: z.array(z.string()),
  admins: z.array(z.string()),
  grants: z.array(z.object({ group: z.string(), grantor: z.string(), inherit: z.boolean() })),
  settings: z.array(z.object({ database: z.string().nullable(), entries: z.array(z.string()) })),
});

const grantsColumn = `json_agg(json_build_object(
  'group', pg_get_userbyid(roleid), 'grantor', pg_get_userbyid(grantor), 'inherit', inherit_option))`;

/** Joins rather than subqueries, so that the time stays linear in the number of roles. */
const rolesQuery = ({ superuser, version }: Session) => `
  SELECT rolname AS name, rolsuper AS superuser, rolcanlogin AS login, rolcreatedb AS createdb,
         rolcreaterole AS createrole, rolinherit AS inherit, rolreplication AS replication, rolbypassrls AS bypassrls,
         rolconnlimit AS "connectionLimit", rolpassword AS verifier, coalesce(description, '') AS comment,
         round(extract(epoch FROM nullif(rolvaliduntil, 'infinity'))::float8 * 1000) AS "validUntil",
         coalesce(groups.names, '{}') AS "memberOf", coalesce(admins.names, '{}') AS admins,
         coalesce(groups.grants, '[]') AS grants, coalesce(settings.all, '[]') AS settings
    FROM ${superuser ? 'pg_authid' : 'pg_roles'} role
    LEFT JOIN pg_shdescription ON objoid = role.oid AND classoid = 'pg_authid'::regclass
    LEFT JOIN (SELECT member, array_agg(DISTINCT pg_get_userbyid(roleid)::text) AS names,
                      ${version >= 16 ? grantsColumn : 'NULL::json'} AS grants
                 FROM pg_auth_members GROUP BY member) groups ON groups.member = role.oid
    LEFT JOIN (SELECT roleid, array_agg(DISTINCT pg_get_userbyid(member)::text) AS names
                 FROM pg_auth_members WHERE admin_option GROUP BY roleid) admins ON admins.roleid = role.oid
    LEFT JOIN (SELECT setrole, json_agg(json_build_object('database', datname, 'entries', setconfig) ORDER BY datname) AS all
                 FROM pg_db_role_setting LEFT JOIN pg_database ON pg_database.oid = setdatabase
                GROUP BY setrole) settings ON settings.setrole = role.oid`;

function settingsOf(entries: string[] = []): RoleSettings {
  const pairs = entries.map((entry) => [entry.slice(0, entry.indexOf('=')), entry.slice(entry.indexOf('=') + 1)]);
  return lowerCased(Object.fromEntries(pairs));
}

export async function readRoles(session: Session): Promise<Map<string, RoleState>> {
  const rows = await session.query(roleRow, rolesQuery(session));
  const roles = rows.map(({ grants, ...found }): RoleState => {
    const { name, connectionLimit, validUntil, verifier, comment, memberOf, admins, settings, ...attributes } = found;
    return {
      name,
      attributes,
      connectionLimit,
      validUntil: validUntil ?? undefined,
      verifier: session.superuser ? verifier : undefined,
      memberOf,
      admins,
      grants: grants.map((grant) => ({ ...grant, member: name })),
      settings: settingsOf(settings.find(({ database }) => database === null)?.entries),
      databaseSettings: settings.flatMap(({ database, entries }) =>
        database === null ? [] : [{ database, settings: settingsOf(entries) }],
      ),
      ...parseComment(comment),
    };
  });
  const catalog = new Map(roles.map((role) => [role.name, role]));
  for (const grant of roles.flatMap(({ grants }) => grants)) catalog.get(grant.group)?.grants.push(grant);
  return catalog;
}

/** How many connections each login has. */
export async function countConnections(session: Session): Promise<Map<string, number>> {
  const rows = await session.query(
    z.object({ login: z.string(), count: z.number() }),
    'SELECT usename AS login, count(*)::int FROM pg_stat_activity WHERE usename IS NOT NULL GROUP BY usename',
  );
  return new Map(rows.map(({ login, count }) => [login, count]));
}

const footholdRow = z.object({ role: z.string(), database: z.string(), databaseOwner: z.string(), owns: z.boolean() });

/** A database in which a role owns something or holds a privilege. */
export type Foothold = z.infer<typeof footholdRow>;

/** What belongs to no database, such as a database itself, counts as lying in the session's. */
export function readFootholds(session: Session, roles: readonly string[]): Promise<Foothold[]> {
  return session.query(
    footholdRow,
    `SELECT rolname AS role, datname AS database, pg_get_userbyid(datdba) AS "databaseOwner",
            bool_or(deptype = 'o' AND classid NOT IN ('pg_default_acl'::regclass, 'pg_user_mapping'::regclass)) AS owns
       FROM pg_shdepend
       JOIN pg_roles ON pg_roles.oid = refobjid AND refclassid = 'pg_authid'::regclass
       JOIN pg_database ON pg_database.oid = dbid OR (dbid = 0 AND datname = current_database())
      WHERE rolname = ANY ($1) GROUP BY 1, 2, 3`,
    [roles],
  );
}
