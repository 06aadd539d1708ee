import pg from 'pg';
import { expect, test } from 'vitest';
import { resources } from '../../../shared/kube/resources.ts';
import { eventually, useHerd } from '../../support/herd.ts';
import { decodeSecret } from '../../support/test-cluster.ts';
import { requestRotation, roleOf, rotate } from './support.ts';

const herd = useHerd({
  postgres: true,
  namespaces: ['apps', 'jobs', 'guarded', 'idle'],
  config: { inherited_annotations: 'environment', inherited_labels: 'tier', enable_cross_namespace_secret: 'true' },
});
const canLogIn = (login) => herd.postgres.canLogIn(login);
const getSecret = (name, namespace = herd.namespace) => herd.kube.get(resources.Secret, { namespace, name });
const secretsOf = async (cluster) => {
  const labels = { 'pgherd.io/cluster-uid': cluster.uid };
  return herd.kube.list(resources.Secret, { labels });
};
const optIn = (name, from) =>
  herd.kube.patch(
    resources.Namespace,
    { name },
    { metadata: { annotations: { 'pgherd.io/accept-secrets-from': from } } },
  );

async function whoAmI(connectionString) {
  const client = new pg.Client({ connectionString });
  await client.connect();
  const { rows } = await client.query('SELECT current_user AS user, current_database() AS database');
  await client.end();
  return rows[0];
}

test('an inherited annotation reaches every Secret after a rotation, and changes nothing else', async () => {
  const remote = `${herd.namespaces.apps}.remote`;
  const cluster = await herd.external(
    'inherit',
    { users: { rotated: [], [remote]: [] }, usersWithSecretRotation: ['rotated'] },
    { annotations: { environment: 'test' }, labels: { tier: 'gold' } },
  );
  await cluster.ready();
  await rotate(cluster, 'rotated');
  const before = await secretsOf(cluster);
  expect(before.map(({ metadata }) => metadata.namespace).sort()).toEqual([herd.namespace, herd.namespaces.apps]);

  await cluster.annotate({ environment: 'live' });
  await eventually(async () =>
    expect((await secretsOf(cluster)).map(({ metadata }) => metadata.annotations.environment)).toEqual([
      'live',
      'live',
    ]),
  );
  await cluster.patch({ metadata: { annotations: { environment: null }, labels: { tier: null } } });
  await eventually(async () => {
    for (const { metadata } of await secretsOf(cluster))
      expect([metadata.annotations.environment, metadata.labels.tier]).toEqual([undefined, undefined]);
  });
  expect((await secretsOf(cluster)).map(({ data }) => data)).toEqual(before.map(({ data }) => data));

  await herd.idle();
  const recorded = herd.record();
  await cluster.annotate({ note: 'not inherited' });
  await herd.idle();
  expect(recorded.sqlStatements()).toEqual([]);
  expect((await recorded.kubeRequests()).filter(({ resource }) => resource === 'secrets')).toEqual([]);
  await cluster.delete();
});

test('connection details and templates follow an edited password, and a deleted Secret comes back', async () => {
  const user = 'Ödön & Söhne';
  const cluster = await herd.external('details', {
    users: { [user]: [] },
    databases: { 'my-shop': user },
    userOptions: {
      [user]: {
        secret: { name: 'shop-login', labels: { app: 'shop' }, keys: { 'db.json': '{"password": {password:json}}' } },
      },
    },
  });
  await cluster.ready();
  const first = await getSecret('shop-login');
  expect(first.metadata.labels.app).toBe('shop');
  expect(decodeSecret(first)).toMatchObject({ host: '127.0.0.1', port: String(herd.postgres.port), dbname: 'my-shop' });

  const password = `p@ss/'"\\ {host} ä#?`;
  await herd.putSecret('shop-login', { password });
  await eventually(async () => {
    const data = decodeSecret(await getSecret('shop-login'));
    expect(JSON.parse(data['db.json'])).toEqual({ password });
    expect(new URL(data['jdbc-uri'].slice('jdbc:'.length)).searchParams.get('password')).toBe(password);
    expect(await whoAmI(data.uri)).toEqual({ user, database: 'my-shop' });
  });

  await herd.kube.delete(resources.Secret, first.metadata);
  const again = await eventually(async () => decodeSecret((await getSecret('shop-login')) ?? expect.fail('no Secret')));
  expect(await whoAmI(again.uri)).toMatchObject({ user });
  expect(await canLogIn({ username: user, password })).toBe(false);

  await cluster.edit({ userOptions: { [user]: { secret: { name: 'renamed', keys: null } } } });
  const { 'db.json': _dropped, ...kept } = again;
  expect(decodeSecret(await getSecret('renamed'))).toEqual(kept);
  expect(await getSecret('shop-login')).toBeUndefined();
});

test('a Secret that was there before keeps its data, and outlives the data of its cluster', async () => {
  const name = 'early.adopter.credentials.externalpostgres.pgherd.io';
  const data = { username: 'early', password: 'chosen by hand', note: 'mine' };
  await herd.putSecret(name, data);
  const annotations = { environment: 'test', 'pgherd.io/delete-data': 'true' };
  const cluster = await herd.external('adopter', { users: { early: [], late: [] } }, { annotations });
  await cluster.ready();
  expect(await canLogIn(data)).toBe(true);
  expect((await getSecret(name)).metadata.annotations.environment).toBe('test');
  await cluster.delete();
  expect(decodeSecret(await getSecret(name))).toEqual(data);
  expect(await cluster.secret('late')).toBeUndefined();
});

test('a Secret of your own is awaited, followed and never written', async () => {
  const existingSecret = { name: 'from-vault', passwordKey: 'value' };
  const cluster = await herd.external('byo', {
    users: { byo: [], plain: [] },
    userOptions: { byo: { existingSecret } },
  });
  await cluster.condition('Ready', { reason: 'AwaitingSecret', message: expect.stringContaining('from-vault') });
  expect(await canLogIn(await cluster.credential('plain'))).toBe(true);

  await herd.putSecret('from-vault', { value: 'first' });
  await cluster.ready();
  expect(await canLogIn({ username: 'byo', password: 'first' })).toBe(true);
  const edited = await herd.putSecret('from-vault', { value: 'second' });
  await eventually(async () => expect(await canLogIn({ username: 'byo', password: 'second' })).toBe(true));

  expect(await requestRotation(cluster, 'byo')).toMatchObject({ state: 'refused' });
  await cluster.annotate({ 'pgherd.io/delete-data': 'true' });
  await cluster.delete();
  expect(await getSecret('from-vault')).toEqual(edited);
});

test('copies go to namespaces that opted in, follow a rotation, and go when withdrawn', async () => {
  const { apps, jobs } = herd.namespaces;
  await optIn(apps, `elsewhere, ${herd.namespace}`);
  const secret = { name: 'shared-login', copyTo: [apps, jobs] };
  const cluster = await herd.external('copied', { users: { copied: [] }, userOptions: { copied: { secret } } });
  await cluster.condition('SecretsReady', { reason: 'CopyRefused', message: expect.stringContaining('not opted in') });
  expect(await getSecret(secret.name, jobs)).toBeUndefined();

  await herd.putSecret(secret.name, { password: 'theirs' }, jobs);
  await optIn(jobs, '*');
  await cluster.condition('SecretsReady', { message: expect.stringContaining('has a Secret of that name') });
  const theirs = await getSecret(secret.name, jobs);
  expect(decodeSecret(theirs)).toEqual({ password: 'theirs' });
  await herd.kube.delete(resources.Secret, theirs.metadata);
  await cluster.ready();

  const before = await getSecret(secret.name);
  await requestRotation(cluster, 'copied');
  const { data } = await getSecret(secret.name);
  expect(data).not.toEqual(before.data);
  await eventually(async () => {
    for (const namespace of [apps, jobs]) expect((await getSecret(secret.name, namespace)).data).toEqual(data);
  });

  await cluster.edit({ userOptions: { copied: { secret: { copyTo: [apps] } } } });
  expect(await getSecret(secret.name, jobs)).toBeUndefined();
  await cluster.edit({ users: { copied: null }, userOptions: null });
  expect(await getSecret(secret.name, apps)).toBeUndefined();
});

test("another tenant's Secret is neither read nor overwritten", async () => {
  const { apps } = herd.namespaces;
  const [owned, bare] = [`${apps}.owned`, `${apps}.bare`];
  const victim = await herd.postgresql('twin', { users: { [owned]: [] } }, { namespace: apps });
  await victim.ready();
  await herd.putSecret(victim.secretName(bare), { username: bare, password: 'private' }, apps);
  const before = [await victim.secret(owned), await victim.secret(bare)];

  const namesake = await herd.postgresql('twin', { users: { [owned]: [], [bare]: [], own: [] } });
  const { message } = await namesake.condition('SecretsReady', { reason: 'SecretRefused' });
  expect(message).toContain(`belongs to postgresql/${apps}/twin`);
  expect(message).toContain('may not read');
  expect([await victim.secret(owned), await victim.secret(bare)]).toEqual(before);
  expect(await namesake.secret('own')).toBeDefined();
});

test('a Secret cannot name a role that is not its own', async () => {
  await herd.postgres.sql("CREATE ROLE sly240101 LOGIN PASSWORD 'untouched'");
  const cluster = await herd.external('sly', { users: { sly: [] }, usersWithSecretRotation: ['sly'] });
  await cluster.ready();
  const before = await roleOf(herd, 'sly240101');
  for (const username of ['postgres', 'sly240101']) {
    await herd.putSecret(cluster.secretName('sly'), { username });
    await cluster.condition('UsersReady', { reason: 'SecretRefused', message: expect.stringContaining(username) });
  }
  expect(await roleOf(herd, 'sly240101')).toEqual(before);
  expect(await canLogIn(herd.postgres.superuser)).toBe(true);
  await cluster.delete();
});

test('a cluster without instances gets each Secret in one request', async () => {
  // The other tests' clusters have timers, and read their own Secrets when those fire.
  const namespace = herd.namespaces.idle;
  const recorded = herd.record();
  const spec = { users: { app_one: [], two: [] }, usersWithSecretRotation: ['two'] };
  const cluster = await herd.postgresql('idle', spec, { namespace });
  await cluster.ready();
  const requests = (await recorded.kubeRequests()).filter((request) => request.namespace === namespace);
  expect(requests.filter(({ resource }) => resource === 'secrets')).toHaveLength(4);
  const host = `idle.${namespace}.svc.cluster.local`;
  expect(await cluster.credential('app_one')).toMatchObject({ username: 'app_one', host });
  expect((await cluster.credential('postgres')).password).toMatch(/^[A-Za-z0-9]{64}$/);
  expect((await cluster.credential('two')).nextRotation).toMatch(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/);
  expect(await requestRotation(cluster, 'two')).toMatchObject({ message: 'the cluster has no instances' });
});

test('a Secret with a name or keys of its own goes only to a namespace that opted in', async () => {
  const { guarded } = herd.namespaces;
  const [named, keyed, plain] = ['named', 'keyed', 'plain'].map((name) => `${guarded}.${name}`);
  const cluster = await herd.postgresql('planter', {
    users: { [named]: [], [keyed]: [], [plain]: [] },
    userOptions: { [named]: { secret: { name: 'awaited' } }, [keyed]: { secret: { keys: { token: 'mine' } } } },
  });
  const message = expect.stringContaining('has not opted in');
  await cluster.condition('SecretsReady', { reason: 'SecretRefused', message });
  const names = async () =>
    (await herd.kube.list(resources.Secret, { namespace: guarded })).map((s) => s.metadata.name);
  expect(await names()).toEqual([cluster.secretName(plain)]);

  await optIn(guarded, herd.namespace);
  await cluster.ready();
  expect(await names()).toEqual(['awaited', cluster.secretName(keyed), cluster.secretName(plain)]);
});
