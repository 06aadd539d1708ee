import { beforeAll, describe, expect, test } from 'vitest';
import { eventually, useHerd } from '../../support/herd.ts';
import type { Login } from '../../support/postgres.ts';
import type { TestCluster } from '../../support/test-cluster.ts';
import { eventsOf } from '../credentials/support.ts';

const herd = useHerd({ postgres: true });
const sql = (text: string, database?: string, as?: Login) => herd.postgres.sql(text, { database, as });
const reconcile = (cluster: TestCluster) => cluster.annotate({ 'pgherd.io/reconcile': crypto.randomUUID() });
const refusal = (cluster: TestCluster, message: RegExp) =>
  cluster.condition('UsersReady', { status: 'False', message: expect.stringMatching(message) });

async function ownerOf(database: string) {
  return (await sql(`SELECT pg_get_userbyid(datdba) AS owner FROM pg_database WHERE datname = '${database}'`))[0]
    ?.owner;
}

async function extensionsIn(database: string) {
  const rows = await sql(
    "SELECT extname, extnamespace::regnamespace::text FROM pg_extension WHERE extname <> 'plpgsql'",
    database,
  );
  return Object.fromEntries(rows.map(Object.values));
}

describe.each(['superuser', 'administrator'])('as %s', (kind) => {
  const [id] = kind;
  let admin: Login;
  beforeAll(async () => {
    admin = kind === 'superuser' ? herd.postgres.superuser : await herd.postgres.createAdmin();
  });

  test('a database is created, follows its owner, and outlives its entry and its manifest', async () => {
    const [first, second, name] = [`${id}first`, `${id}second`, `${id}-Shop`];
    const spec = { users: { [first]: [], [second]: [] }, databases: { [name]: first } };
    const shop = await herd.external(`${id}-plain`, spec, { admin });
    await shop.ready();
    await sql('CREATE TABLE orders ()', name, await shop.credential(first));

    await shop.edit({ databases: { [name]: second } });
    expect(await ownerOf(name)).toBe(second);
    await shop.edit({ databases: null });
    await shop.delete();
    expect(await sql('SELECT * FROM orders', name)).toEqual([]);
  });

  test('readers read, writers write and owners own, in the schemas that are theirs', async () => {
    const db = `${id}prep`;
    const schemas = { sales: { defaultUsers: true }, log: { defaultRoles: false } };
    const preparedDatabases = {
      [db]: { defaultUsers: true, schemas, extensions: { citext: 'sales', hstore: 'tools' } },
    };
    const shop = await herd.external(`${id}-prepared`, { preparedDatabases }, { admin });
    await shop.ready();
    const as = async (user: string, text: string) => sql(text, db, await shop.credential(`${db}_${user}_user`));

    await as('sales_owner', 'CREATE TABLE orders (id serial, mail citext)');
    await as('owner', 'CREATE TABLE sales.refunds (id serial); CREATE TABLE log.lines (id serial)');
    for (const table of ['orders', 'refunds']) {
      await as('sales_writer', `INSERT INTO ${table} DEFAULT VALUES`);
      await as('writer', `INSERT INTO ${table} DEFAULT VALUES`);
      expect(await as('sales_reader', `SELECT id FROM ${table}`)).toHaveLength(2);
      expect(await as('reader', `SELECT id FROM ${table}`)).toHaveLength(2);
    }
    await as('writer', 'INSERT INTO log.lines DEFAULT VALUES');
    await expect(as('reader', 'DELETE FROM orders')).rejects.toThrow('permission denied');
    await expect(as('writer', 'CREATE TABLE sales.more ()')).rejects.toThrow('permission denied');
    await expect(as('sales_reader', 'SELECT FROM log.lines')).rejects.toThrow('permission denied');
    expect(await extensionsIn(db)).toEqual({ citext: 'sales', hstore: 'tools' });

    await herd.idle();
    const recording = herd.record();
    await reconcile(shop);
    await eventually(() => recording.sqlStatements().some((statement) => statement.includes('pg_default_acl')));
    await herd.idle();
    expect(recording.sqlWrites()).toEqual([]);
  });

  test('a database from before is taken only on request, and its tables are opened only on request', async () => {
    const db = `${id}legacy`;
    await sql(`CREATE DATABASE ${db}`, 'postgres', admin);
    await sql(`COMMENT ON DATABASE ${db} IS 'Since 2009'; CREATE TABLE old (id serial)`, db, admin);
    const spec = { preparedDatabases: { [db]: { defaultUsers: true, schemas: { public: { defaultRoles: false } } } } };
    const shop = await herd.external(`${id}-legacy`, spec, { admin });
    await refusal(shop, /databaseOptions\..legacy\.adopt: true/);
    expect(await sql('SELECT FROM pg_default_acl', db)).toEqual([]);

    await shop.edit({ databaseOptions: { [db]: { adopt: true } } });
    const as = async (user: string, text: string) => sql(text, db, await shop.credential(`${db}_${user}_user`));
    await as('owner', 'CREATE TABLE new ()');
    await as('reader', 'SELECT FROM new');
    await expect(as('reader', 'SELECT FROM old')).rejects.toThrow('permission denied');
    expect(await ownerOf(db)).toBe(admin.username);
    const [{ comment }] = await sql(
      `SELECT shobj_description(oid, 'pg_database') AS comment FROM pg_database WHERE datname = '${db}'`,
    );
    expect(comment).toMatch(/^Since 2009\n/);

    await shop.edit({ databaseOptions: { [db]: { adopt: null, grantOnExisting: true } } });
    await as('writer', 'INSERT INTO old DEFAULT VALUES');
    expect(await as('reader', 'SELECT FROM old')).toHaveLength(1);
  });

  test('only the listed users connect, until the list goes', async () => {
    const [db, owner, listed, other] = ['closed', 'owner', 'listed', 'other'].map((name) => id + name) as [
      string,
      string,
      string,
      string,
    ];
    const spec = {
      users: { [owner]: [], [listed]: [], [other]: [] },
      databases: { [db]: owner },
      databaseOptions: { [db]: { connect: [listed] } },
    };
    const shop = await herd.external(`${id}-closed`, spec, { admin });
    await shop.ready();
    const connect = async (user: string) => sql('SELECT', db, await shop.credential(user));
    await connect(owner);
    await connect(listed);
    await expect(connect(other)).rejects.toThrow('permission denied for database');

    await shop.edit({ databaseOptions: { [db]: { connect: [other] } } });
    await connect(other);
    await expect(connect(listed)).rejects.toThrow('permission denied for database');
    await shop.edit({ databaseOptions: null });
    await connect(listed);
  });
});

test('an empty preparedDatabases means one database with the schema data', async () => {
  await (await herd.external('my-app', { preparedDatabases: {} })).ready();
  const [schema] = await sql(
    "SELECT nspowner::regrole::text AS owner FROM pg_namespace WHERE nspname = 'data'",
    'my_app',
  );
  expect(schema).toEqual({ owner: 'my_app_data_owner' });
});

test("another manifest's database is refused, even with adopt", async () => {
  await (await herd.external('ours', { users: { us: [] }, databases: { contested: 'us' } })).ready();
  const databaseOptions = { contested: { adopt: true } };
  const rival = await herd.external('theirs', {
    users: { them: [] },
    databases: { contested: 'them', borrowed: 'us' },
    databaseOptions,
  });
  await refusal(
    rival,
    /borrowed: its owner "us" is not a working role.*contested: .*managed by ExternalPostgres.*ours/,
  );
  expect(await ownerOf('contested')).toBe('us');
  expect(await ownerOf('borrowed')).toBeUndefined();
});

test('one bad database holds up no other, and heals once fixed', async () => {
  const tooLong = 'x'.repeat(64);
  const shop = await herd.external('mixed', { users: { mixed: [] }, databases: { frozen: 'mixed' } });
  await shop.ready();
  await sql('ALTER DATABASE frozen SET default_transaction_read_only = on', 'frozen', await shop.credential('mixed'));
  await shop.patch({
    spec: {
      databases: { [tooLong]: 'mixed', fine: 'mixed' },
      databaseOptions: {
        frozen: { extensions: { citext: 'public' } },
        fine: { extensions: { earthdistance: 'public', nonesuch: 'public', cube: 'public' } },
        typo: { connect: [] },
      },
    },
  });
  const { message } = await refusal(shop, /64 bytes long/);
  expect(message).toMatch(/database frozen: .*read-only/);
  expect(message).toMatch(/fine.nonesuch: the server has no extension of that name/);
  expect(message).toMatch(/typo: there is no such database/);
  expect(await extensionsIn('fine')).toEqual({ cube: 'public', earthdistance: 'public' });

  await sql('ALTER DATABASE frozen RESET ALL');
  await shop.edit({
    databases: { [tooLong]: null },
    databaseOptions: { typo: null, fine: { extensions: { nonesuch: null } } },
  });
  expect(await extensionsIn('frozen')).toEqual({ citext: 'public' });
});

test("what a database's owner puts on the search path never runs in the superuser's session", async () => {
  const shop = await herd.external('tenant', { users: { tenant: [] }, databases: { tenant: 'tenant' } });
  await shop.ready();
  const asTenant = async (text: string) => sql(text, 'tenant', await shop.credential('tenant'));
  await asTenant(`
    CREATE FUNCTION public.pg_get_userbyid(oid) RETURNS name LANGUAGE plpgsql AS $$BEGIN RAISE 'shadowed'; END$$;
    ALTER DATABASE tenant SET search_path = public, pg_catalog;
    ALTER DATABASE tenant SET role = tenant`);

  const quotedName = 'citext"; CREATE TABLE public.escaped (); --';
  const extensions = { citext: 'public', pg_buffercache: 'tools', [quotedName]: 'tools' };
  await shop.patch({ spec: { databaseOptions: { tenant: { extensions } } } });
  const { message } = await refusal(shop, /citext: public.pg_get_userbyid is named like a built-in/);
  expect(message).toMatch(/--: the server has no extension of that name/);
  expect(await extensionsIn('tenant')).toEqual({ pg_buffercache: 'tools' });
  expect(await sql("SELECT FROM pg_class WHERE relname = 'escaped'", 'tenant')).toEqual([]);
});

test('the periodic check undoes changes made by hand, and says so', async () => {
  await herd.configure({ repair_period: '1s' });
  const shop = await herd.external('drift', {
    users: { drifter: [], intruder: [] },
    databases: { drifted: 'drifter' },
    preparedDatabases: { worn: { extensions: { citext: 'data' } } },
    databaseOptions: { drifted: { connect: [] } },
  });
  await shop.ready();
  const state = async () => [
    await ownerOf('drifted'),
    await sql("SELECT has_database_privilege('intruder', 'drifted', 'CONNECT')"),
    await sql(
      "SELECT count(*), has_schema_privilege('worn_reader', 'data', 'USAGE') FROM pg_default_acl, aclexplode(defaclacl)",
      'worn',
    ),
    await extensionsIn('worn'),
  ];
  const repairs = async () => (await eventsOf(herd, shop)).filter((event) => event.startsWith('DriftRepaired')).join();
  const converged = await state();
  expect(await repairs()).toBe('');

  await sql('ALTER DATABASE drifted OWNER TO postgres; GRANT CONNECT ON DATABASE drifted TO intruder');
  await sql('DROP OWNED BY worn_reader; DROP EXTENSION citext', 'worn');
  await expect.poll(state).toEqual(converged);
  await expect.poll(repairs).toMatch(/drifted/);
  await expect.poll(repairs).toMatch(/worn\.citext/);
});
