import { beforeAll, describe, expect, test } from 'vitest';
import { eventually, useHerd } from '../../support/herd.ts';
import { avoidMidnight } from '../../support/midnight.ts';
import { daysAgo, requestRotation, roleOf, rotate, userStatus } from './support.ts';

const herd = useHerd({
  postgres: true,
  config: { password_rotation_interval: '30', password_rotation_user_retention: '30', repair_period: '3s' },
});
const sql = (text, options?) => herd.postgres.sql(text, options);
const role = (name) => roleOf(herd, name);
const canLogIn = (login) => herd.postgres.canLogIn(login);
const dayMs = 86_400_000;
const daysUntil = (date) => Math.round((new Date(date).getTime() - Date.now()) / dayMs);

/** Brings the date forward to `inMs` from now, and returns the credential that follows. */
async function fallDue(cluster, user, inMs = 0) {
  const { password } = await cluster.credential(user);
  await herd.putSecret(cluster.secretName(user), { nextRotation: new Date(Date.now() + inMs).toISOString() });
  return eventually(async () => {
    const credential = await cluster.credential(user);
    expect(credential.password).not.toBe(password);
    return credential;
  });
}

describe.each(['su', 'rds'])('as %s', (p) => {
  let admin;
  beforeAll(async () => {
    admin = p === 'su' ? herd.postgres.superuser : await herd.postgres.createAdmin();
  });
  const create = (name, spec) => herd.external(`${p}-${name}`, spec, { admin });

  test("an owner's dated logins share its tables and settings, and stop when the overlap ends", async () => {
    await avoidMidnight();
    const [app, database] = [`${p}_owner`, `${p}_shop`];
    const cluster = await create('dated', {
      users: { [app]: ['createdb'] },
      databases: { [database]: app },
      userOptions: { [app]: { rotation: { interval: '12h', overlap: '1h' } } },
    });
    await cluster.ready();
    await sql(
      `ALTER ROLE ${app} SET search_path = public, "Odd, Name"; ALTER ROLE ${app} IN DATABASE ${database} SET work_mem = '7MB'`,
    );
    const original = await cluster.credential(app);
    const first = await rotate(cluster, app);
    await sql('CREATE TABLE orders AS SELECT 1 AS id', { as: first, database });
    const second = await rotate(cluster, app);
    expect([first.username, second.username]).toEqual([app + daysAgo(0), `${app + daysAgo(0)}_2`]);
    const settings = "SELECT current_setting('search_path') AS path, current_setting('work_mem') AS memory";
    expect(await sql(`ALTER TABLE orders ADD note text; ${settings}`, { as: second, database })).toEqual([
      { path: 'public, "Odd, Name"', memory: '7MB' },
    ]);
    expect(await role(second.username)).toMatchObject({ rolcreatedb: true, rolvaliduntil: null, memberOf: [app] });
    for (const old of [original, first]) {
      expect(await canLogIn(old)).toBe(true);
      expect(((await role(old.username)).rolvaliduntil - Date.now()) / 3_600_000).toBeCloseTo(1, 1);
    }

    const lingering = await herd.postgres.connect({ as: first, database });
    await lingering.query('SET ROLE NONE; CREATE TABLE own AS SELECT 2 AS id');
    await cluster.edit({ userOptions: { [app]: { rotation: { overlap: '1s' } } } });
    await eventually(async () =>
      expect((await userStatus(cluster, app)).oldLogins).toMatchObject([{ name: first.username, connections: 1 }]),
    );
    // The status lists a connected login both before and after its end, which comes later than the original's.
    await expect.poll(() => canLogIn(first)).toBe(false);
    expect([await canLogIn(original), await canLogIn(second)]).toEqual([false, true]);
    await lingering.end();
    await eventually(async () => expect(await role(first.username)).toBeUndefined());
    const both = 'SELECT id FROM orders UNION SELECT id FROM own ORDER BY id';
    expect(await sql(both, { as: second, database })).toEqual([{ id: 1 }, { id: 2 }]);
    await cluster.delete();
  });

  test.each(['dated', 'inPlace'])('a revocation ends every older password and session, in mode %s', async (mode) => {
    const app = `${p}_leak_${mode.toLowerCase()}`;
    const cluster = await create(`leak-${mode.toLowerCase()}`, {
      users: { [app]: [] },
      userDefaults: { rotation: { mode } },
    });
    await cluster.ready();
    const original = await cluster.credential(app);
    const sessions = [await herd.postgres.connect({ as: original })];
    const leaked = await rotate(cluster, app);
    sessions.push(await herd.postgres.connect({ as: leaked }));

    const fresh = await rotate(cluster, app, { revoke: true });
    expect([await canLogIn(original), await canLogIn(leaked), await canLogIn(fresh)]).toEqual([false, false, true]);
    for (const session of sessions) await expect(session.query('SELECT 1')).rejects.toThrow();

    const survivor = await herd.postgres.connect({ as: fresh });
    await rotate(cluster, app);
    await survivor.query('SELECT 1');
    await survivor.end();
    await cluster.delete();
  });

  test("Zalando's dated logins are carried on, and go by retention and membership", async () => {
    const [app, database] = [`${p}_app`, `${p}_carried`];
    const [current, recent, old] = [10, 40, 70].map((days) => app + daysAgo(days));
    const bystanders = [`${app}_reporting240101`, `${app}240101`];
    await sql(
      `CREATE ROLE ${app} LOGIN PASSWORD 'original'; CREATE ROLE ${bystanders[0]} IN ROLE ${app}; CREATE ROLE ${bystanders[1]};
       ${[current, recent, old].map((name) => `CREATE ROLE ${name} LOGIN PASSWORD 'dated' IN ROLE ${app};`).join('')}`,
      { as: admin },
    );
    await sql(`CREATE DATABASE ${database} OWNER ${app}`);
    await sql('CREATE TABLE mine AS SELECT 1 AS id', { as: { username: current, password: 'dated' }, database });
    const nextRotation = `${new Date(Date.now() + 20 * dayMs).toISOString().slice(0, 19)}Z`;
    const data = { username: current, password: 'dated', nextRotation };
    await herd.putSecret(`${p}-app.${p}-carried.credentials.externalpostgres.pgherd.io`, data);
    const cluster = await create('carried', {
      users: { [app]: [] },
      usersWithSecretRotation: [app],
      userDefaults: { adopt: true },
    });
    const { status } = await cluster.ready();
    expect(await cluster.credential(app)).toEqual(data);
    expect(await sql('SELECT id FROM mine', { as: data, database })).toHaveLength(1);
    expect(status.warnings).toContainEqual(expect.stringContaining(`the original password of "${app}"`));

    const next = await fallDue(cluster, app);
    expect(await sql('SELECT id FROM mine', { as: next, database })).toHaveLength(1);
    expect(daysUntil(next.nextRotation)).toBe(30);
    await eventually(async () => expect(daysUntil((await role(current)).rolvaliduntil)).toBe(60));
    expect(await role(old)).toBeUndefined();
    expect(await canLogIn({ username: recent, password: 'dated' })).toBe(true);
    expect(await canLogIn({ username: app, password: 'original' })).toBe(true);

    await rotate(cluster, app, { revoke: true });
    expect(await canLogIn({ username: app, password: 'original' })).toBe(false);
    for (const name of bystanders) expect(await role(name)).toMatchObject({ comment: null });
    await cluster.delete();
  });
});

test('the global switch spares owners and ignored users, and the date drives a timer', async () => {
  await avoidMidnight();
  const cluster = await herd.external('global', {
    users: { plain: [], owner: [], ignored: [], inplace: [] },
    databases: { owned: 'owner' },
    usersWithSecretRotation: ['ignored', 'inplace'],
    usersWithInPlaceSecretRotation: ['inplace'],
    usersIgnoringSecretRotation: ['ignored'],
  });
  await cluster.ready();
  const before = await cluster.credential('plain');
  await herd.configure({ enable_password_rotation: 'true', repair_period: '1h' });
  await eventually(async () => expect(daysUntil((await cluster.credential('plain')).nextRotation)).toBe(30));
  expect(await cluster.credential('plain')).toMatchObject(before);
  for (const name of ['owner', 'ignored']) {
    expect((await cluster.credential(name)).nextRotation).toBeUndefined();
    await herd.putSecret(cluster.secretName(name), { nextRotation: '2020-01-01T00:00:00Z' });
  }

  const [dated, inPlace] = await Promise.all([fallDue(cluster, 'plain', 2000), fallDue(cluster, 'inplace')]);
  expect([dated.username, inPlace.username]).toEqual([`plain${daysAgo(0)}`, 'inplace']);
  expect([await canLogIn(dated), await canLogIn(inPlace), await canLogIn(before)]).toEqual([true, true, true]);
  await eventually(async () =>
    expect(await userStatus(cluster, 'plain')).toMatchObject({
      login: dated.username,
      lastRotation: expect.any(String),
      nextRotation: dated.nextRotation,
    }),
  );
  for (const name of ['owner', 'ignored'])
    expect(await cluster.credential(name)).toMatchObject({ username: name, nextRotation: '2020-01-01T00:00:00Z' });

  await herd.configure({ enable_password_rotation: null });
  await eventually(async () =>
    expect(await cluster.credential('plain')).toMatchObject({ username: 'plain', nextRotation: '' }),
  );
  expect([await canLogIn(await cluster.credential('plain')), await canLogIn(dated)]).toEqual([true, true]);
  expect((await role('plain')).rolvaliduntil).toBe(Infinity);
  expect(await requestRotation(cluster, 'nobody')).toMatchObject({ state: 'refused' });
  await cluster.delete();
});

test('an open transaction on the role does not hold up its revocation', async () => {
  const cluster = await herd.external('held', { users: { held: [] } });
  await cluster.ready();
  const leaked = await cluster.credential('held');
  const session = await herd.postgres.connect({ as: leaked });
  await session.query("BEGIN; ALTER ROLE held PASSWORD 'uncommitted'");
  const fresh = await rotate(cluster, 'held', { revoke: true });
  expect([await canLogIn(leaked), await canLogIn(fresh)]).toEqual([false, true]);
  await expect(session.query('COMMIT')).rejects.toThrow();
  await cluster.delete();
});

test('a dated login ends when its user moves to a Secret of its own', async () => {
  const userDefaults = { rotation: { overlap: '1s' } };
  const cluster = await herd.external('moved', { users: { moved: [] }, userDefaults });
  await cluster.ready();
  const dated = await rotate(cluster, 'moved');
  await herd.putSecret('supplied', { password: 'from the vault' });
  await cluster.edit({ userOptions: { moved: { existingSecret: { name: 'supplied' } } } });
  await eventually(async () => expect(await role(dated.username)).toBeUndefined());
  expect(await canLogIn({ username: 'moved', password: 'from the vault' })).toBe(true);
  await cluster.delete();
});

test('PostgreSQL ends a replaced password while pgherd is down', async () => {
  const userOptions = { timed: { rotation: { overlap: '3s' } } };
  const cluster = await herd.external('timed', { users: { timed: [] }, userOptions });
  await cluster.ready();
  const old = await cluster.credential('timed');
  const fresh = await rotate(cluster, 'timed');
  await herd.pgherd.stop();
  await eventually(async () => expect(await canLogIn(old)).toBe(false));
  expect(await canLogIn(fresh)).toBe(true);
  await herd.pgherd.start();
  await cluster.delete();
});

test('a client that rereads its Secret never fails to log in across 200 rotations', {
  timeout: 1_200_000,
}, async () => {
  const userOptions = { busy: { rotation: { overlap: '10s' } } };
  const cluster = await herd.external('busy', { users: { busy: [] }, userOptions });
  await cluster.ready();
  const recorded = herd.record();
  let rotating = true;
  const results = [];
  const client = (async () => {
    while (rotating) results.push(await canLogIn(await cluster.credential('busy')));
  })();
  const logins = new Set();
  for (let round = 0; round < 200; round++) logins.add((await rotate(cluster, 'busy')).username);
  rotating = false;
  await client;

  expect(logins.size).toBe(200);
  expect(new Set(results)).toEqual(new Set([true]));
  const writes = await recorded.kubeWrites();
  expect(writes.filter(({ name }) => name === cluster.secretName('busy'))).toHaveLength(200);
});
