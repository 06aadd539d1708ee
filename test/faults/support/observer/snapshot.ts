import { resources } from '../../../../shared/kube/resources.ts';
import type { Stack } from '../stack.ts';

export type Snapshot = Awaited<ReturnType<typeof takeSnapshot>>;

const kinds = ['postgresql', 'ExternalPostgres', 'Secret', 'Service', 'StatefulSet', 'Deployment', 'CronJob'] as const;

const rolesQuery = `
  SELECT rolname AS name, rolcreatedb AS createdb, rolconnlimit AS "connectionLimit", rolpassword AS verifier,
         rolcanlogin AND rolpassword IS NOT NULL AND coalesce(rolvaliduntil > now(), true) AS usable
    FROM pg_authid`;

/** What Kubernetes and PostgreSQL hold, by name. */
export async function takeSnapshot({ kube, namespace, postgres }: Stack) {
  const listed = async (kind: (typeof kinds)[number]) => {
    const objects = await kube.list(resources[kind], { namespace });
    return [kind, new Map(objects.map((object) => [object.metadata.name, object]))];
  };
  const [objects, roles, databases] = await Promise.all([
    Promise.all(kinds.map(listed)),
    postgres.sql(rolesQuery),
    postgres.sql('SELECT datname AS name, datdba::regrole::text AS owner FROM pg_database'),
  ]);
  return {
    ...Object.fromEntries(objects),
    roles: new Map(roles.map((role) => [role.name, role])),
    databaseOwners: new Map(databases.map(({ name, owner }) => [name, owner])),
  };
}
