import * as fc from 'fast-check';
import pg from 'pg';
import { describe, expect, test } from 'vitest';
import { execute } from '../../../services/worker/execute.ts';
import type { JobContext } from '../../../services/worker/job.ts';
import { syncDatabases } from '../../../services/worker/jobs/user-init/databases/index.ts';
import { parseCluster } from '../../../shared/contract/cluster.ts';
import { defaultConfig } from '../../../shared/contract/config/index.ts';
import { done } from '../../../shared/domain/outcome.ts';
import { roleDefinitions } from '../../../shared/domain/roles/definitions.ts';
import { useHerd } from '../../support/herd.ts';
import type { Login } from '../../support/postgres.ts';
import { seedOr } from '../../support/seed.ts';

const herd = useHerd({ postgres: true, services: false });
const quote = pg.escapeIdentifier;

const pieces = ['"', "'", '\\', ';', '--', '/*', '$$', '$1', '%', '.', ',', '=', '{', ' ', 'A', '-', 'é', '日', '🐘'];
const text = (maxLength: number) => fc.string({ unit: fc.constantFrom(...pieces), minLength: 1, maxLength });
const padded = (name: string, bytes: number) => name + 'x'.repeat(bytes - Buffer.byteLength(name));
const extensions = ['citext', 'hstore', 'ltree'];

/** What varies between two versions of one manifest. Numbers pick from its users and schemas. */
const version = fc.record({
  owner: fc.nat(2),
  connect: fc.option(fc.subarray([0, 1, 2]), { nil: undefined }),
  defaultUsers: fc.boolean(),
  schemas: fc.array(fc.record({ defaultRoles: fc.boolean(), defaultUsers: fc.boolean() }), {
    minLength: 1,
    maxLength: 2,
  }),
  extensions: fc.subarray(extensions),
  grantOnExisting: fc.boolean(),
});
const names = fc.record({ plain: text(8), prepared: text(4), user: text(8), schema: text(4) });

let serial = 0;

/** Runs the database phase alone, with the manifest's roles made beforehand. */
async function converge(admin: Login, name: string, spec: object, dryRun = false) {
  const server = { host: '127.0.0.1', adminSecret: 'unused' };
  const parsed = parseCluster({ kind: 'ExternalPostgres', metadata: { name }, spec: { ...spec, server } });
  if (!parsed.ok) throw new Error(JSON.stringify(parsed.problems));
  const { cluster } = parsed;
  const usable = new Set(roleDefinitions(cluster, defaultConfig).map((role) => role.name));
  const existing = (await herd.postgres.sql('SELECT rolname FROM pg_roles')).map(({ rolname }) => rolname);
  const missing = [...usable].filter((role) => !existing.includes(role));
  if (!dryRun) await herd.postgres.sql(missing.map((role) => `CREATE ROLE ${quote(role)};`).join(''), { as: admin });

  const target = herd.postgres.reachedAs(admin);
  const { ending, effects } = await execute(async (perform) => {
    const context = { cluster, config: defaultConfig, perform, dryRun } as JobContext;
    const report = await target.withSession('postgres', (session) =>
      syncDatabases(context, target, session, { usable }),
    );
    expect(report).toMatchObject({ problems: [], warnings: [] });
    return done();
  }, dryRun);
  expect(ending).toEqual(done());
  return effects.map(({ action, kind, name }) => `${action} ${kind} ${name}`).sort();
}

describe.each(['superuser', 'administrator'])('as %s', (kind) => {
  test('any names arrive as written, a dry run foretells the changes, and a second run makes none', async () => {
    const admin = kind === 'superuser' ? herd.postgres.superuser : await herd.postgres.createAdmin('rds "admin"');
    const property = fc.property(names, fc.array(version, { minLength: 2, maxLength: 2 }), async (given, versions) => {
      const id = `n${serial++}`;
      const plain = padded(id + given.plain, 63);
      const prepared = `${id}p${given.prepared}`;
      const users = [0, 1, 2].map((index) => padded(`${id}u${index}${given.user}`, 63));
      const schemaName = (index: number) => `${given.schema}${index}`;
      // PostgreSQL refuses these characters in the schema of some extensions.
      const extensionSchema = schemaName(0).replace(/["$'\\]/g, '_');

      for (const { owner, connect, defaultUsers, schemas, grantOnExisting, ...wanted } of versions) {
        const installed = Object.fromEntries(wanted.extensions.map((name) => [name, extensionSchema]));
        const spec = {
          users: Object.fromEntries(users.map((user) => [user, []])),
          databases: { [plain]: users[owner] },
          preparedDatabases: {
            [prepared]: {
              defaultUsers,
              schemas: Object.fromEntries(schemas.map((one, index) => [schemaName(index), one])),
            },
          },
          databaseOptions: {
            [plain]: { connect: connect?.map((index) => users[index]), extensions: installed },
            [prepared]: { grantOnExisting },
          },
        };
        const foretold = await converge(admin, id, spec, true);
        expect(await converge(admin, id, spec)).toEqual(foretold);
        expect(await converge(admin, id, spec)).toEqual([]);

        const query = `SELECT rolname, rolname = pg_get_userbyid(datdba) AS owns, has_database_privilege(r.oid, d.oid, 'CONNECT') AS connects
                         FROM pg_roles r, pg_database d WHERE datname = $1 AND rolname = ANY ($2) ORDER BY 1`;
        expect(await herd.postgres.sql(query, { values: [plain, users] })).toEqual(
          users.map((rolname, index) => {
            const owns = index === owner;
            return { rolname, owns, connects: owns || (connect?.includes(index) ?? true) };
          }),
        );
        const found = await herd.postgres.sql('SELECT nspname FROM pg_namespace', { database: prepared });
        for (const index of schemas.keys()) expect(found).toContainEqual({ nspname: schemaName(index) });
        const table = `${quote(schemaName(0))}.${quote(given.plain)}`;
        await herd.postgres.sql(
          `CREATE TABLE IF NOT EXISTS ${table} (id serial); ALTER TABLE ${table} OWNER TO ${quote(`${prepared}_owner`)}`,
          { database: prepared },
        );
      }
      for (const database of [plain, prepared]) await herd.postgres.sql(`DROP DATABASE ${quote(database)} (FORCE)`);
    });
    await fc.assert(property, { numRuns: 12, seed: seedOr(1), endOnFailure: true });
  });
});
