// The function with which PgBouncer reads a client's password verifier.
import { z } from 'zod';
import { mergePlans, type Plan, quoted } from '../databases/plan.ts';
import { ident, literal } from '../sql.ts';

export const observedLookupSchema = z.object({
  schemaOwner: z.string().nullable(),
  schemaIsTrusted: z.boolean().nullable(),
  userMayUseSchema: z.boolean().nullable(),
  /** Null if there is no such function. */
  source: z.string().nullable(),
  settings: z.array(z.string()).nullable(),
  /** It runs with the rights of a superuser who owns it. */
  isTrusted: z.boolean().nullable(),
  /** Beside its owner. Null stands for PUBLIC. */
  callers: z.array(z.string().nullable()),
});
export type ObservedLookup = z.infer<typeof observedLookupSchema>;

export interface Lookup {
  schema: string;
  user: string;
}

const searchPath = 'pg_catalog, pg_temp';

/**
 * For a role that is unknown or may not log in there is no verifier, which PgBouncer takes for a wrong password. The
 * name is always returned: without one it would close its connection, on which other clients' lookups wait.
 */
const source = `
BEGIN
  uname := i_username;
  SELECT rolpassword INTO phash FROM pg_authid
   WHERE rolname = i_username AND rolcanlogin AND coalesce(rolvaliduntil > clock_timestamp(), true);
END`;

function definition(name: string, live: ObservedLookup): string[] {
  if (live.isTrusted && live.source === source && live.settings?.join() === `search_path=${searchPath}`) return [];
  // The signature is that of Zalando's operator, which could not replace a function with another.
  const create = `CREATE OR REPLACE FUNCTION ${name}(IN i_username text, OUT uname text, OUT phash text) RETURNS record
    LANGUAGE plpgsql SECURITY DEFINER SET search_path = ${searchPath} AS ${literal(source)}`;
  // Replacing a function keeps its owner, who could then change it again.
  return live.isTrusted === false ? [`DROP FUNCTION ${name}(text)`, create] : [create];
}

function privileges(name: string, user: string, live: ObservedLookup): string[] {
  const callers = live.isTrusted ? live.callers : [null];
  const others = callers
    .filter((caller) => caller !== user)
    .map((caller) => (caller === null ? 'PUBLIC' : ident(caller)));
  return [
    ...(others.length > 0 ? [`REVOKE ALL ON FUNCTION ${name}(text) FROM ${others.join(', ')} CASCADE`] : []),
    ...(callers.includes(user) ? [] : [`GRANT EXECUTE ON FUNCTION ${name}(text) TO ${ident(user)}`]),
  ];
}

export function planLookup(database: string, { schema, user }: Lookup, live: ObservedLookup): Plan {
  const name = `${ident(schema)}.user_lookup`;
  const statements = [
    ...(live.schemaOwner === null ? [`CREATE SCHEMA ${ident(schema)}`] : []),
    ...(live.userMayUseSchema ? [] : [`GRANT USAGE ON SCHEMA ${ident(schema)} TO ${ident(user)}`]),
    ...definition(name, live),
    ...privileges(name, user, live),
  ];
  const action = live.source === null ? 'create' : 'update';
  const warnings =
    live.schemaOwner === null || live.schemaIsTrusted
      ? []
      : [
          `${quoted(live.schemaOwner)} owns the schema ${database}.${schema}, and so could replace the pooler's lookup function`,
        ];
  const effect = { action, kind: 'Function', name: `${database}.${schema}.user_lookup` };
  return mergePlans([{ changes: [{ effect, statements }], warnings }]);
}
