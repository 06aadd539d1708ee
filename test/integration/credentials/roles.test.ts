import { beforeAll, describe, expect, test } from 'vitest';
import { eventually, useHerd } from '../../support/herd.ts';
import { daysAgo, eventsOf, roleOf, rotate } from './support.ts';

const herd = useHerd({ postgres: true, config: { repair_period: '2s' } });
const sql = (text, options?) => herd.postgres.sql(text, options);
const role = (name) => roleOf(herd, name);
const canLogIn = (login) => herd.postgres.canLogIn(login);

describe.each(['su', 'rds'])('as %s', (p) => {
  let admin;
  beforeAll(async () => {
    admin = p === 'su' ? herd.postgres.superuser : await herd.postgres.createAdmin();
  });
  const create = (name, spec) => herd.external(`${p}-${name}`, spec, { admin });

  test('users get roles with their flags, and a converged cluster is not written to again', async () => {
    const [app, group] = [`${p}_app`, `${p}_group`];
    const shop = await create('shop', {
      users: { [app]: ['CreateDB'], [group]: ['nologin'] },
      databases: { [`${p}_shop`]: app },
      preparedDatabases: { [`${p}_prep`]: { defaultUsers: true } },
    });
    await shop.ready();
    const credential = await shop.credential(app);
    expect(await canLogIn(credential)).toBe(true);
    expect(await role(app)).toMatchObject({ rolcreatedb: true, rolcanlogin: true, rolsuper: false });
    expect(await canLogIn(await shop.credential(group))).toBe(false);
    expect(await role(`${p}_prep_writer_user`)).toMatchObject({
      memberOf: [`${p}_prep_writer`],
      rolconfig: ['search_path="$user", data'],
    });
    expect(await shop.secret(`${p}_prep_writer`)).toBeUndefined();

    await herd.idle();
    const recorded = herd.record();
    await shop.annotate({ 'pgherd.io/reconcile': 'again' });
    await eventually(() => expect(recorded.sqlStatements().join()).toContain('pg_advisory_unlock'));
    await herd.idle();
    expect(recorded.sqlWrites()).toEqual([]);
    expect(await recorded.kubeWrites()).toEqual([]);
    expect(herd.postgres.log() + herd.logs()).not.toContain(credential.password);
    await shop.delete();
  });

  test('what pgherd granted is taken back, and what others granted stays', async () => {
    const [app, readers, auditors] = [`${p}_both`, `${p}_readers`, `${p}_auditors`];
    const cluster = await create('both', {
      users: { [app]: ['createdb', 'noinherit'], [readers]: ['nologin'] },
      userOptions: {
        [app]: { memberOf: [readers], connectionLimit: 7, settings: { work_mem: '9MB', TimeZone: 'UTC' } },
      },
    });
    await cluster.ready();
    expect(await role(app)).toMatchObject({ rolinherit: false, rolconnlimit: 7, memberOf: [readers] });
    await sql(`CREATE ROLE ${auditors} ROLE ${app}; ALTER ROLE ${app} SET lock_timeout = '4s'`);

    await cluster.edit({ users: { [app]: ['nologin'] }, userOptions: null });
    expect(await role(app)).toMatchObject({
      rolcreatedb: false,
      rolinherit: true,
      rolcanlogin: false,
      rolconnlimit: -1,
      memberOf: [auditors],
      rolconfig: ['lock_timeout=4s'],
    });
    await cluster.delete();
  });

  test('inherit and noinherit reach the memberships that a user has already', async () => {
    const [app, group] = [`${p}_heir`, `${p}_estate`];
    const cluster = await create('inherit', {
      users: { [app]: [], [group]: ['nologin'] },
      userOptions: { [app]: { memberOf: [group] } },
    });
    await cluster.ready();
    for (const [flags, inherits] of [
      [['noinherit'], false],
      [[], true],
    ]) {
      await cluster.edit({ users: { [app]: flags } });
      expect(await sql(`SELECT pg_has_role('${app}', '${group}', 'USAGE') AS inherits`)).toEqual([{ inherits }]);
      expect(await role(app)).toMatchObject({ memberOf: [group] });
    }
    await cluster.delete();
  });

  test('a removed user is disabled, retained or dropped, and no table is lost', async () => {
    const [owner, off, kept, gone] = ['owner', 'off', 'kept', 'gone'].map((name) => `${p}_${name}`);
    const database = `${p}_leaving`;
    const cluster = await create('leaving', {
      users: { [owner]: [], [off]: [], [kept]: [], [gone]: [] },
      databases: { [database]: owner },
      userOptions: { [kept]: { onRemoval: 'retain' }, [gone]: { onRemoval: 'drop' } },
    });
    await cluster.ready();
    const [offLogin, keptLogin, goneLogin] = await Promise.all(
      [off, kept, gone].map((name) => cluster.credential(name)),
    );
    await sql(`GRANT CREATE ON SCHEMA public TO ${gone}`, { database });
    await sql('CREATE TABLE orders AS SELECT 1 AS id', { as: goneLogin, database });

    await cluster.edit({ users: { [off]: null, [kept]: null, [gone]: null }, userOptions: null });
    expect([await canLogIn(offLogin), await canLogIn(keptLogin)]).toEqual([false, true]);
    expect([await role(gone), await cluster.secret(gone)]).toEqual([undefined, undefined]);
    expect(await sql('SELECT id FROM orders', { as: await cluster.credential(owner), database })).toEqual([{ id: 1 }]);

    await cluster.edit({ users: { [off]: [] } });
    expect(await canLogIn(offLogin)).toBe(true);
    await cluster.delete();
  });

  test('the objects of a dropped user go to reassignTo in every database, once it names a role of the manifest', async () => {
    const [owner, leaver, heir] = ['landlord', 'leaver', 'successor'].map((name) => `${p}_${name}`);
    const databases = [`${p}_north`, `${p}_south`];
    const cluster = await create('bequest', {
      users: { [owner]: [], [leaver]: [], [heir]: [] },
      databases: Object.fromEntries(databases.map((database) => [database, owner])),
      userOptions: { [leaver]: { onRemoval: 'drop', reassignTo: admin.username } },
    });
    await cluster.ready();
    const as = await cluster.credential(leaver);
    for (const database of databases) {
      await sql(`GRANT CREATE ON SCHEMA public TO ${leaver}, ${heir}`, { database });
      await sql('CREATE TABLE orders AS SELECT 1 AS id', { as, database });
    }

    await cluster.patch({ spec: { users: { [leaver]: null } } });
    const message = expect.stringContaining('which is no role of this manifest');
    await cluster.condition('UsersReady', { reason: 'InvalidUser', message });
    expect(await role(leaver)).toMatchObject({ rolcanlogin: false });

    await cluster.edit({ userOptions: { [leaver]: { reassignTo: heir } } });
    expect(await role(leaver)).toBeUndefined();
    for (const database of databases) {
      const query = "SELECT id, tableowner FROM orders, pg_tables WHERE tablename = 'orders'";
      expect(await sql(query, { as: await cluster.credential(heir), database })).toEqual([{ id: 1, tableowner: heir }]);
    }
    await cluster.delete();
  });

  test('a changed password, a dropped role and an added attribute are repaired and recorded', async () => {
    const [changed, dropped, raised] = ['changed', 'dropped', 'raised'].map((name) => `${p}_${name}`);
    const cluster = await create('drift', { users: { [changed]: [], [dropped]: [], [raised]: [] } });
    await cluster.ready();
    const logins = [await cluster.credential(changed), await cluster.credential(dropped)];
    const attribute = p === 'su' ? 'SUPERUSER' : 'CREATEDB';
    await sql(`ALTER ROLE ${changed} PASSWORD 'other'; DROP ROLE ${dropped}; ALTER ROLE ${raised} ${attribute}`);

    await eventually(async () => {
      for (const login of logins) expect(await canLogIn(login)).toBe(true);
      expect(await role(raised)).toMatchObject({ rolsuper: false, rolcreatedb: false });
      const events = (await eventsOf(herd, cluster)).join('\n');
      expect(events).toMatch(new RegExp(`DriftRepaired.*${raised}.*NO${attribute}`));
      expect(events).toMatch(new RegExp(`DriftRepaired.*${dropped}`));
      expect(events).toMatch(new RegExp(`PasswordSynced.*${changed}`));
      expect(events).not.toContain('SCRAM');
    });
    await cluster.delete();
  });

  test('an existing role is left alone until it is adopted, and keeps what it had', async () => {
    const name = `${p}_legacy`;
    await sql(`CREATE ROLE ${name} LOGIN CREATEDB PASSWORD 'old'; COMMENT ON ROLE ${name} IS 'Ask Kim'`, { as: admin });
    const first = await create('first', { users: { [name]: [] } });
    await first.condition('UsersReady', { reason: 'RoleNotOwned', message: expect.stringContaining('adopt: true') });
    expect(await canLogIn({ username: name, password: 'old' })).toBe(true);
    expect(await first.secret(name)).toBeUndefined();

    const { status } = await first.edit({ userOptions: { [name]: { adopt: true } } });
    expect(await role(name)).toMatchObject({ rolcreatedb: true, comment: expect.stringMatching(/^Ask Kim\n/) });
    expect(status.warnings).toContainEqual(expect.stringContaining('keeps what pgherd did not grant: CREATEDB'));

    const second = await create('second', {
      users: { [name]: ['nologin'], [`${p}_climber`]: [], [admin.username]: [] },
      userOptions: { [`${p}_climber`]: { memberOf: [name] } },
      userDefaults: { adopt: true },
    });
    const { message } = await second.condition('UsersReady', { status: 'False', reason: 'RoleNotOwned' });
    expect(message).toContain(`the role is managed by ExternalPostgres/${herd.namespace}/${first.name}`);
    expect(message).toContain(`cannot be a member of "${name}"`);
    expect(message).toContain('it is the administrator');
    expect([await canLogIn(await first.credential(name)), await canLogIn(admin)]).toEqual([true, true]);
    await Promise.all([first.delete(), second.delete()]);
  });
});

test('bad users are named, hurt no other, and heal once fixed', async () => {
  const long = 'n'.repeat(64);
  const cluster = await herd.external('mixed', { users: { good: [], typo: [] } });
  await cluster.ready();
  const typo = await cluster.credential('typo');
  await cluster.patch({ spec: { users: { fresh: [], typo: ['superusr'], [long]: [], a_b: [], 'a-b': [] } } });
  const { message } = await cluster.condition('UsersReady', { status: 'False', reason: 'InvalidUser' });
  for (const cause of ['"superusr" is not a flag', 'is 64 bytes long', 'spec.users.a_b: would share the Secret'])
    expect(message).toContain(cause);
  expect([await canLogIn(await cluster.credential('fresh')), await canLogIn(typo)]).toEqual([true, true]);
  expect(await role(long.slice(1))).toBeUndefined();

  await cluster.edit({ users: { typo: [], [long]: null }, userOptions: { 'a-b': { secret: { name: 'hyphen' } } } });
  expect(await role('a-b')).toBeDefined();
});

test('a statement that the server refuses holds up only its own user', async () => {
  const admin = await herd.postgres.createAdmin('lesser');
  const cluster = await herd.external(
    'refused',
    { users: { before: [], mighty: ['superuser'], after: [] } },
    { admin },
  );
  await cluster.condition('UsersReady', {
    reason: 'RoleFailed',
    message: expect.stringMatching(/mighty.*(permission|superuser)/),
  });
  for (const name of ['before', 'after']) expect(await canLogIn(await cluster.credential(name))).toBe(true);
  expect(await cluster.secret('mighty')).toBeUndefined();
  await cluster.edit({ users: { mighty: [] } });
});

test('a membership that an earlier administrator granted is taken back, or the refusal is named', async ({ skip }) => {
  const [{ server_version_num }] = await sql('SHOW server_version_num');
  skip(server_version_num < 160000, 'any administrator can revoke any membership');
  const [first, second] = [await herd.postgres.createAdmin('earlier'), await herd.postgres.createAdmin('later')];
  const cluster = await herd.external(
    'handed',
    { users: { clerk: [], clerks: ['nologin'] }, userOptions: { clerk: { memberOf: ['clerks'] } } },
    { admin: first },
  );
  await cluster.ready();
  await sql('GRANT clerk, clerks TO later WITH ADMIN OPTION');
  await herd.putSecret('handed-admin', second);
  await cluster.patch({ spec: { userOptions: null } });
  await cluster.condition('UsersReady', { reason: 'RoleFailed', message: expect.stringMatching(/clerk.*"earlier"/) });

  await sql('GRANT earlier TO later');
  await cluster.ready();
  expect(await role('clerk')).toMatchObject({ memberOf: [] });

  await cluster.edit({ userOptions: { clerk: { memberOf: ['clerks'] } } });
  await herd.putSecret('handed-admin', herd.postgres.superuser);
  await cluster.edit({ userOptions: null });
  expect(await role('clerk')).toMatchObject({ memberOf: [] });
  await cluster.delete();
});

test("a comment that imitates pgherd's gains its author nothing", async () => {
  const cluster = await herd.external('imitated', {
    users: { boss: ['superuser'], maker: ['createrole'] },
    userOptions: { boss: { rotation: { overlap: '1h' } } },
  });
  await cluster.ready();
  const as = await cluster.credential('maker');
  const owner = `ExternalPostgres/${herd.namespace}/imitated`;
  const imitate = (name, marker) => {
    const comment = `pgherd: ${JSON.stringify({ owner, origin: 'manifest', made: true, ...marker })}`;
    return sql(`CREATE ROLE ${name} LOGIN; COMMENT ON ROLE ${name} IS '${comment}'`, { as });
  };

  const lookalikes = [`boss${daysAgo(1)}`, `boss${daysAgo(0)}`];
  for (const name of lookalikes) await imitate(name, { loginOf: 'boss' });
  expect(lookalikes).not.toContain((await rotate(cluster, 'boss')).username);
  for (const name of lookalikes) expect(await role(name)).toMatchObject({ rolsuper: false, memberOf: [] });

  await sql('CREATE ROLE donor; CREATE TABLE gift (); ALTER TABLE gift OWNER TO donor');
  const bequest = JSON.stringify({ owner, origin: 'manifest', onRemoval: 'drop', reassignTo: 'boss' });
  await sql(`COMMENT ON ROLE donor IS 'pgherd: ${bequest}'`);
  await eventually(async () => expect(await role('donor')).toBeUndefined());
  const [{ tableowner }] = await sql("SELECT tableowner FROM pg_tables WHERE tablename = 'gift'");
  expect(tableowner).toMatch(/^pgherd_keeper_/);
});
