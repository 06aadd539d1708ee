import { resources } from '../../../../shared/kube/resources.ts';
import type { Stack } from '../stack.ts';
import type { Tenant } from '../tenant.ts';

export type Snapshot = Awaited<ReturnType<typeof takeSnapshot>>;

const kinds = ['postgresql', 'ExternalPostgres', 'Secret', 'Service', 'StatefulSet', 'Deployment', 'CronJob'] as const;

const rolesQuery = `
  SELECT rolname AS name, rolcreatedb AS createdb, rolconnlimit AS "connectionLimit", rolpassword AS verifier,
         rolcanlogin AND rolpassword IS NOT NULL AND coalesce(rolvaliduntil > now(), true) AS usable
    FROM pg_authid`;

const contentsQuery = `
  SELECT (SELECT json_object_agg(nspname, nspowner::regrole) FROM pg_namespace) AS "schemaOwners",
         (SELECT json_object_agg(extname, extnamespace::regnamespace) FROM pg_extension) AS "extensionSchemas"`;

/** What Kubernetes and PostgreSQL hold, by name. It looks into the prepared databases of these tenants only. */
export async function takeSnapshot({ kube, namespace: home, namespaces, postgres }: Stack, tenants: Tenant[]) {
  const listed = async (kind: (typeof kinds)[number], namespace = home) => {
    const objects = await kube.list(resources[kind], { namespace });
    return new Map(objects.map((object) => [object.metadata.name, object]));
  };
  const [objects, copies, roles, databases] = await Promise.all([
    Promise.all(kinds.map(async (kind) => [kind, await listed(kind)])),
    Promise.all(Object.values(namespaces).map(async (other) => [other, await listed('Secret', other)])),
    postgres.sql(rolesQuery),
    postgres.sql('SELECT datname AS name, datdba::regrole::text AS owner FROM pg_database'),
  ]);
  const prepared = tenants.flatMap(({ spec }) => Object.keys(spec.preparedDatabases ?? {}));
  const contents = new Map();
  for (const { name: database } of databases) {
    if (prepared.includes(database)) contents.set(database, (await postgres.sql(contentsQuery, { database }))[0]);
  }
  return {
    ...Object.fromEntries(objects),
    secretsIn: new Map(copies),
    contents,
    roles: new Map(roles.map((role) => [role.name, role])),
    databaseOwners: new Map(databases.map(({ name, owner }) => [name, owner])),
  };
}
