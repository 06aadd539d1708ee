import { z } from 'zod';
import type { ManagedCluster } from '../../../../shared/contract/cluster.ts';
import { mergeFindings } from '../../../../shared/domain/databases/plan.ts';
import { done, type Outcome, stalled, waiting } from '../../../../shared/domain/outcome.ts';
import { type Lookup, observedLookupSchema, planLookup } from '../../../../shared/domain/pooler/lookup.ts';
import { poolerSchema } from '../../../../shared/domain/pooler/settings.ts';
import { poolerUser } from '../../../../shared/domain/roles/definitions.ts';
import type { Server } from '../../../../shared/postgres/server.ts';
import type { Session } from '../../../../shared/postgres/session.ts';
import type { JobContext } from '../../job.ts';
import { applyPlan, forEachDatabase, listDatabases } from '../../sql/each-database.ts';
import { withServer } from '../../sql/server.ts';

const isSuperuser = (oid: string) => `(SELECT rolsuper FROM pg_roles WHERE oid = ${oid})`;

async function readLookup(session: Session, { schema, user }: Lookup) {
  const query = `
    SELECT pg_get_userbyid(nspowner) AS "schemaOwner", ${isSuperuser('nspowner')} AS "schemaIsTrusted",
           has_schema_privilege(r.oid, n.oid, 'USAGE') AS "userMayUseSchema",
           prosrc AS source, proconfig AS settings, prosecdef AND ${isSuperuser('proowner')} AS "isTrusted",
           ARRAY(SELECT pg_get_userbyid(nullif(grantee, 0))::text
                   FROM aclexplode(coalesce(proacl, acldefault('f', proowner)))
                  WHERE grantee <> proowner OR grantee = r.oid) AS callers
      FROM (SELECT) one
      LEFT JOIN pg_roles r ON rolname = $2
      LEFT JOIN pg_namespace n ON nspname = $1
      LEFT JOIN pg_proc p ON pronamespace = n.oid AND proname = 'user_lookup' AND oidvectortypes(proargtypes) = 'text'`;
  const [found] = await session.query(z.unknown(), query, [schema, user]);
  return observedLookupSchema.parse(found);
}

/**
 * Installs the lookup function in every database. It goes into `template1` too, so that a new database can be reached
 * through the pooler at once, whoever creates it.
 */
export function installLookup({ perform, dryRun }: JobContext, server: Server, lookup: Lookup): Promise<Outcome> {
  const install = async (database: string, session: Session) =>
    applyPlan(session, perform, planLookup(database, lookup, await readLookup(session, lookup)));

  return server.withSession(server.database, async (session) => {
    const roles = await session.query(z.unknown(), 'SELECT FROM pg_roles WHERE rolname = $1', [lookup.user]);
    if (roles.length === 0 && !dryRun) return waiting('NoPoolerRole', `the role ${lookup.user} does not exist yet`);

    const main = await install(server.database, session);
    const others = (await listDatabases(session)).filter(({ name }) => name !== server.database);
    const rest = await forEachDatabase(others, ({ name }) => server.withSession(name, (own) => install(name, own)));

    const { problems, warnings } = mergeFindings([main, rest]);
    if (problems.length === 0) return done({ warnings });
    // Zalando's image asks in the main database only. Older ones ask in the database that the client names.
    return stalled('LookupFailed', problems.join('; '), { warnings, serving: !main.failed });
  });
}

export async function syncLookup(context: JobContext<ManagedCluster>): Promise<Outcome> {
  const { cluster, config } = context;
  const lookup = { schema: poolerSchema(cluster, config).toLowerCase(), user: poolerUser(cluster, config) };
  return withServer(context, (server) => installLookup(context, server, lookup));
}
