import { z } from 'zod';
import {
  type Contents,
  contentsSchema,
  type InstallFacts,
  installFactsSchema,
  type ObservedServer,
  observedDatabaseSchema,
  observedRoleSchema,
} from '../domain/databases/observed.ts';
import type { Session } from './session.ts';

/** The rows of a query as one JSON value, so that several lists come back in one round trip. */
const listOf = (query: string) => `(SELECT coalesce(json_agg(found), '[]') FROM (${query}) found)`;

async function readLists<T>(session: Session, row: z.ZodType<T>, lists: Record<keyof T, string>, values: unknown[]) {
  const columns = Object.entries<string>(lists).map(([name, query]) => `${listOf(query)} AS ${name}`);
  const [found] = await session.query(z.unknown(), `SELECT ${columns.join(', ')}`, values);
  return row.parse(found);
}

const grantsIn = (acl: string) =>
  listOf(`SELECT pg_get_userbyid(grantee) AS grantee, privilege_type AS privilege FROM aclexplode(${acl})`);

const securable = (owner: string, acl: string) =>
  `pg_get_userbyid(${owner}) AS owner, pg_has_role(${owner}, 'USAGE') AS grantable, ${grantsIn(acl)} AS grants`;

const outsideExtensions = (catalog: string, oid: string) =>
  `NOT EXISTS (SELECT FROM pg_depend WHERE classid = '${catalog}'::regclass AND objid = ${oid} AND deptype = 'e')`;

const connectGrants = `aclexplode(coalesce(datacl, acldefault('d', datdba))) WHERE privilege_type = 'CONNECT' AND grantor = datdba`;

const serverSchema = z.object({ databases: z.array(observedDatabaseSchema), roles: z.array(observedRoleSchema) });

/** The named databases, and of the roles those that are named or own one of them. */
export async function readDatabases(session: Session, names: string[], roleNames: string[]): Promise<ObservedServer> {
  const lists = {
    databases: `
      SELECT datname AS name, pg_get_userbyid(datdba) AS owner,
             coalesce(shobj_description(oid, 'pg_database'), '') AS comment,
             EXISTS (SELECT FROM ${connectGrants} AND grantee = 0) AS "publicMayConnect",
             ARRAY(SELECT pg_get_userbyid(grantee) FROM ${connectGrants} AND grantee <> 0) AS "mayConnect"
        FROM pg_database WHERE datname = ANY ($1::text[])`,
    roles: `
      SELECT rolname AS name,
             pg_has_role(oid, 'USAGE') AND pg_has_role(oid, '${session.version >= 16 ? 'SET' : 'MEMBER'}') AS assumable
        FROM pg_roles
       WHERE rolname = ANY ($2::text[]) OR oid IN (SELECT datdba FROM pg_database WHERE datname = ANY ($1::text[]))`,
  };
  const { databases, roles } = await readLists(session, serverSchema, lists, [names, roleNames]);
  return {
    administrator: session.user,
    superuser: session.superuser,
    version: session.version,
    databases: new Map(databases.map((database) => [database.name, database])),
    assumable: new Map(roles.map(({ name, assumable }) => [name, assumable])),
  };
}

/** What is in the session's database. Tables and sequences are read in the schemas `relationsIn` only. */
export function readContents(session: Session, relationsIn: string[]): Promise<Contents> {
  const lists = {
    schemas: `SELECT nspname AS name, ${securable('nspowner', 'nspacl')} FROM pg_namespace`,
    defaults: `
      SELECT pg_get_userbyid(defaclrole) AS creator, nspname AS schema, kind, ${grantsIn('defaclacl')} AS grants
        FROM pg_default_acl
        JOIN (VALUES ('n', 'SCHEMAS'), ('r', 'TABLES'), ('S', 'SEQUENCES'), ('f', 'FUNCTIONS'), ('T', 'TYPES'))
             AS kinds (code, kind) ON code = defaclobjtype::text
        LEFT JOIN pg_namespace n ON n.oid = defaclnamespace`,
    extensions: `
      SELECT extname AS name, nspname AS schema, extrelocatable AS relocatable
        FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace`,
    // An extension decides for itself who may use its tables.
    relations: `
      SELECT schema, kind, names, ${securable('relowner', 'acl::aclitem[]')}
        FROM (SELECT nspname AS schema, CASE relkind WHEN 'S' THEN 'SEQUENCES' ELSE 'TABLES' END AS kind,
                     relowner, relacl::text AS acl, array_agg(relname) AS names
                FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
               WHERE nspname = ANY ($1::text[]) AND relkind IN ('r', 'p', 'v', 'm', 'f', 'S')
                 AND ${outsideExtensions('pg_class', 'c.oid')}
               GROUP BY 1, 2, 3, 4) alike`,
  };
  return readLists(session, contentsSchema, lists, [relationsIn]);
}

function lookalikesIn(catalog: string, prefix: string): string {
  const [name, schema] = [`${prefix}name`, `${prefix}namespace`];
  return `
    SELECT nspname AS schema, o.${name} AS name
      FROM ${catalog} o JOIN pg_namespace n ON n.oid = o.${schema}
     WHERE nspname <> 'pg_catalog' AND o.${prefix}owner IN (SELECT oid FROM pg_roles WHERE NOT rolsuper)
       AND ${outsideExtensions(catalog, 'o.oid')}
       AND EXISTS (SELECT FROM ${catalog} b WHERE b.${name} = o.${name} AND b.${schema} = 'pg_catalog'::regnamespace)`;
}

export function readInstallFacts(session: Session, extensions: string[]): Promise<InstallFacts> {
  const lists = {
    available: `
      SELECT name, v.schema AS "fixedSchema", coalesce(requires, '{}') AS requires
        FROM pg_available_extensions JOIN pg_available_extension_versions v USING (name)
       WHERE name = ANY ($1::text[]) AND version = default_version`,
    lookalikes: `${lookalikesIn('pg_proc', 'pro')} UNION ${lookalikesIn('pg_operator', 'opr')}`,
  };
  return readLists(session, installFactsSchema, lists, [extensions]);
}
