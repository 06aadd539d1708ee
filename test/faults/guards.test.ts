import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { resources } from '../../shared/kube/resources.ts';
import { useHerd } from '../support/herd.ts';
import { decodeSecret } from '../support/test-cluster.ts';

// What someone who can write manifests in one namespace might try on a neighbour.

const herd = useHerd({ postgres: true, namespaces: ['other'] });
const allRoles = () => herd.postgres.sql("SELECT *, shobj_description(oid, 'pg_authid') FROM pg_authid ORDER BY oid");

test("a neighbour's roles and logins cannot be claimed, changed or dropped, not even by a manifest of the same name", async () => {
  const userOptions = { app: { rotation: { mode: 'dated' } } };
  const shop = await herd.external('shop', { users: { app: [] }, userOptions });
  await shop.ready();
  await shop.annotate({ 'rotate.pgherd.io/app': 'once' });
  await expect.poll(async () => (await shop.credential('app')).username).not.toBe('app');
  await herd.idle();
  const login = await shop.credential('app');
  const before = await allRoles();

  const users = { app: ['superuser'], [login.username]: [] };
  const spec = { users, userDefaults: { adopt: true, onRemoval: 'drop' } };
  const rival = await herd.external('shop', spec, { namespace: herd.namespaces.other });
  await rival.condition('UsersReady', { status: 'False', message: expect.stringContaining(`${herd.namespace}/shop`) });
  await rival.annotate({ 'rotate.pgherd.io/app': 'revoke-theirs' });
  await herd.idle();
  expect(await rival.secret('app')).toBeUndefined();
  await rival.edit({ users: null });
  await rival.delete();

  expect(await allRoles()).toEqual(before);
  expect(await herd.postgres.canLogIn(login)).toBe(true);
});

test.for(['$/neighbour-admin', '../../$/secrets/neighbour-admin', '..'])(
  'the Secret name %s leads nowhere outside the namespace',
  async (written) => {
    await herd.putSecret('neighbour-admin', { ...herd.postgres.superuser });
    const name = written.replace('$', herd.namespace);
    const namespace = herd.namespaces.other;
    const record = herd.record();
    const asAdmin = await herd.external('as-admin', { server: { adminSecret: name }, users: { a: [] } }, { namespace });
    const userOptions = { b: { existingSecret: { name } }, c: { secret: { name } } };
    const asUser = await herd.external('as-user', { users: { b: [], c: [] }, userOptions }, { namespace });
    for (const cluster of [asAdmin, asUser]) await cluster.condition('UsersReady', { status: 'False' });

    expect((await record.kubeRequests()).filter((request) => request.name === 'neighbour-admin')).toEqual([]);
    expect(await herd.postgres.sql("SELECT FROM pg_authid WHERE rolname IN ('a', 'b', 'c')")).toEqual([]);
    await Promise.all([asAdmin.delete(), asUser.delete()]);
  },
);

test('any text in names, settings and templates stays text, through creation, rotation and removal', async () => {
  const piece = fc.constantFrom('"', "'", '\\', '$$', ';', '--', '/*', '%s', '{password}', ' ', 'é', 'CREATE ROLE x');
  const texts = await fc.sample(fc.array(piece, { minLength: 1, maxLength: 4 }), { seed: 1, numRuns: 40 });
  const names = texts.map((pieces, index) => `u${index}${pieces.join('')}`.slice(0, 45));
  const optionsOf = (name: string, index: number) => ({
    settings: { 'app.note': name, search_path: `${name.replace(/[",]/g, '')}` },
    memberOf: index > 0 ? [names[0]] : [],
    secret: { name: `hostile-${index}`, keys: { note: '{username:json}' } },
    rotation: { mode: 'dated', interval: '1d', overlap: '0s' },
    onRemoval: 'drop',
  });
  const byName = (value) => Object.fromEntries(names.map((name, index) => [name, value(name, index)]));
  const before = await allRoles();
  const hostile = await herd.external('hostile', { users: byName(() => []), userOptions: byName(optionsOf) });
  await hostile.ready();

  for (const index of names.keys()) await herd.putSecret(`hostile-${index}`, { nextRotation: '2020-01-01T00:00:00Z' });
  for (const [index, name] of names.entries()) {
    const read = async () =>
      decodeSecret(await herd.kube.get(resources.Secret, { namespace: herd.namespace, name: `hostile-${index}` }));
    await expect.poll(async () => (await read()).username.slice(0, -'YYMMDD'.length)).toBe(name);
    const { username, password, note } = await read();
    expect(JSON.parse(note)).toBe(username);
    const as = { username, password };
    expect(await herd.postgres.sql("SELECT current_setting('app.note') AS note", { as })).toEqual([{ note: name }]);
  }

  await hostile.edit({ users: null, userOptions: null });
  expect(await allRoles()).toEqual(before);
});
