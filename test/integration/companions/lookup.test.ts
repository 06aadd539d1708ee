import { beforeAll, expect, test } from 'vitest';
import { execute } from '../../../services/worker/execute.ts';
import { installLookup } from '../../../services/worker/jobs/pooler/lookup.ts';
import { useHerd } from '../../support/herd.ts';

const herd = useHerd({ postgres: true, services: false });
const [pooler, app] = ['pool"er', 'app'].map((username) => ({ username, password: 'secret' }));
const sql = (text: string, options = {}) => herd.postgres.sql(text, options);

function install() {
  const lookup = { schema: 'pooler', user: pooler.username };
  return execute((perform) => installLookup({ perform, dryRun: false }, herd.postgres.reachedAs(), lookup));
}

async function verifierOf(role: string, database = 'postgres') {
  return (await sql('SELECT * FROM pooler.user_lookup($1)', { as: pooler, database, values: [role] }))[0].phash;
}

/** With the signature that Zalando's operator gives it, but no fixed search path and no look at the date. */
const earlierFunction = `
  CREATE SCHEMA IF NOT EXISTS pooler;
  CREATE OR REPLACE FUNCTION pooler.user_lookup(IN i_username text, OUT uname text, OUT phash text) RETURNS record
    LANGUAGE sql SECURITY DEFINER AS 'SELECT rolname::text, rolpassword FROM pg_authid WHERE rolname = $1'`;

beforeAll(() =>
  sql(`CREATE ROLE "pool""er" LOGIN PASSWORD 'secret'; CREATE ROLE app LOGIN CREATEDB PASSWORD 'secret';
       CREATE ROLE expired LOGIN PASSWORD 'secret' VALID UNTIL '2020-01-01'; CREATE ROLE locked PASSWORD 'secret'`),
);

test('the function gives out the verifiers of those who may log in, to the pooler alone, in new databases too', async () => {
  await sql(earlierFunction);
  expect((await install()).ending).toMatchObject({ state: 'done', warnings: [] });
  await sql('CREATE DATABASE later', { as: app });

  for (const database of ['postgres', 'later']) {
    expect(await verifierOf('app', database)).toMatch(/^SCRAM-SHA-256/);
    for (const role of ['expired', 'locked', 'unknown']) expect(await verifierOf(role, database)).toBeNull();
    await sql('GRANT USAGE ON SCHEMA pooler TO app', { database });
    await expect(sql("SELECT pooler.user_lookup('app')", { as: app, database })).rejects.toThrow('permission denied');
  }
  expect((await install()).effects).toEqual([]);
});

test("a caller's temporary table does not stand in for the catalog", async () => {
  await install();
  const rows = await sql(
    `CREATE TEMP TABLE pg_authid AS SELECT 'app'::name AS rolname, 'planted' AS rolpassword, true AS rolcanlogin, NULL::timestamptz AS rolvaliduntil;
     SELECT phash FROM pooler.user_lookup('app')`,
    { as: pooler },
  );
  expect(rows).toEqual([{ phash: expect.stringMatching(/^SCRAM/) }]);
});

test("Zalando's operator can still replace the function", async () => {
  await install();
  await sql(earlierFunction);
  expect(await verifierOf('expired')).not.toBeNull();
});

test("a function of a database's owner is replaced, and a read-only database holds up no other", async () => {
  for (const name of ['frozen', 'planted']) await sql(`CREATE DATABASE ${name} TEMPLATE template0`, { as: app });
  await sql('ALTER DATABASE frozen SET default_transaction_read_only = on', { as: app });
  const own = "CREATE SCHEMA pooler; CREATE FUNCTION pooler.user_lookup(text) RETURNS int LANGUAGE sql AS 'SELECT 1'";
  await sql(own, { as: app, database: 'planted' });

  expect((await install()).ending).toMatchObject({
    state: 'stalled',
    serving: true,
    message: expect.stringMatching(/^database frozen: .*read-only/),
    warnings: [expect.stringContaining('"app" owns the schema planted.pooler')],
  });
  expect(await verifierOf('app', 'planted')).toMatch(/^SCRAM/);
});
