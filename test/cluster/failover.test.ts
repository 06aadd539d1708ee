import { beforeAll, expect, test } from 'vitest';
import { resources } from '../../shared/kube/resources.ts';
import { eventually } from '../support/eventually.ts';
import { useBed } from './support/bed.ts';
import { patient, type RunningCluster } from './support/running-cluster.ts';
import { startWriter } from './support/writer.ts';

const bed = useBed({ namespaces: ['other'], config: { inherited_labels: 'tier', inherited_annotations: 'owner' } });
const app = { as: 'app', database: 'shop' };
const spec = { users: { app: [] }, databases: { shop: 'app' } };
let db: RunningCluster;
let namesake: RunningCluster;

beforeAll(async () => {
  // Patroni refuses a shorter ttl.
  db = await bed.cluster('db', { ...spec, numberOfInstances: 2, patroni: { retry_timeout: 8, ttl: 20 } });
  namesake = await bed.cluster('db', spec, { namespace: bed.namespaces.other });
  await db.ledByFirstPod();
});

test('an application logs in through the Services with its Secret', async () => {
  await db.eventualSql("CREATE TABLE origin AS SELECT 'first' AS name", app);
  expect(await db.settled()).toMatchObject({
    primary: 'db-0',
    members: [
      { name: 'db-0', role: 'primary', state: 'running', node: expect.any(String) },
      { name: 'db-1', role: 'replica', state: 'streaming', lagBytes: expect.any(Number) },
    ],
  });
  const read = await db.eventualSql('SELECT name, pg_is_in_recovery() AS copy FROM origin', {
    ...app,
    service: 'db-repl',
  });
  expect(read).toEqual([{ name: 'first', copy: true }]);
});

test('a cluster of the same name in another namespace has its own data and passwords', async () => {
  expect(await namesake.eventualSql("SELECT to_regclass('origin') AS found", app)).toEqual([{ found: null }]);
  await expect(namesake.sql('SELECT 1', { as: await db.credential('app') })).rejects.toThrow(
    'password authentication failed',
  );
  await namesake.patch({ spec: { numberOfInstances: 0 } });
});

test('labels and annotations reach running pods, claims and Patroni, and leave again, without a restart', async () => {
  const uids = await db.podUids();
  const named = (name: string) => ({ namespace: bed.namespace, name });
  const read = async () => ({
    pod: (await db.pod('db-1')).metadata,
    claim: (await bed.kube.get(resources.PersistentVolumeClaim, named('pgdata-db-1'))).metadata,
    lock: (await bed.kube.get(resources.ConfigMap, named('db-leader'))).metadata,
  });
  await bed.kubectl(['label', 'pod', 'db-1', 'foreign=stays']);

  await db.patch({
    metadata: { labels: { tier: 'gold' }, annotations: { owner: 'ann' } },
    spec: { podLabels: { mesh: 'on' } },
  });
  await expect.poll(read).toMatchObject({
    pod: { labels: { tier: 'gold', mesh: 'on' }, annotations: { owner: 'ann' } },
    claim: { labels: { tier: 'gold' }, annotations: { owner: 'ann' } },
    lock: { annotations: { owner: 'ann', leader: 'db-0' } },
  });

  await db.patch({ metadata: { labels: null, annotations: { owner: null } }, spec: { podLabels: null } });
  const keys = async () =>
    Object.values(await read()).flatMap(({ labels, annotations }) => Object.keys({ ...labels, ...annotations }));
  await expect
    .poll(async () => (await keys()).filter((key) => /^(tier|mesh|owner|foreign)$/.test(key)))
    .toEqual(['foreign']);
  await db.settled();
  expect(await db.podUids()).toEqual(uids);
});

test('volumes grow under running pods', async () => {
  const uids = await db.podUids();
  await db.patch({ spec: { volume: { size: '1.5Gi' } } });
  await db.settled();
  const claims = await bed.kube.list(resources.PersistentVolumeClaim, { namespace: bed.namespace });
  const template = (await bed.kube.get(resources.StatefulSet, db)).spec.volumeClaimTemplates[0];
  expect([...claims, template].map(({ spec }) => spec.resources.requests.storage)).toEqual([
    '1536Mi',
    '1536Mi',
    '1536Mi',
  ]);
  expect(await db.podUids()).toEqual(uids);
});

test('when the primary dies a replica takes over, writes resume, and a password that it missed is repaired', async () => {
  const writer = await startWriter(db, app);
  const missed = await db.credential('app');
  // To a promoted replica, a change that it never received looks like this.
  await db.sql("ALTER ROLE app PASSWORD 'an older password'");
  await expect(db.sql('SELECT 1', { as: missed })).rejects.toThrow('password authentication failed');

  // Stopped processes keep their pod, and with it the `master` label. Only the lock's expiry replaces them.
  await bed.kubectl(['exec', 'db-0', '--', 'pkill', '-STOP', '-u', 'postgres']);
  await eventually(async () => expect((await db.status()).primary).toBe('db-1'), patient);
  const { status } = await db.pod('db-1');
  await db.eventualSql('SELECT 1', { as: missed, host: status.podIP });
  await expect
    .poll(async () => (await db.pods()).map(({ metadata }) => metadata.labels['spilo-role']))
    .toEqual(['master', 'master']);

  await bed.kubectl(['delete', 'pod', 'db-0', '--grace-period=1']);
  await writer.stop();
  await expect
    .poll(async () => (await db.settled()).members.map(({ state }) => state), patient)
    .toEqual(['streaming', 'running']);
});

test('scaling down moves the primary to a pod that stays', async () => {
  const writer = await startWriter(db, app);
  const [survivor] = await db.podUids();
  await db.patch({ spec: { numberOfInstances: 1 } });
  expect(await db.settled()).toMatchObject({ primary: 'db-0', members: [{ name: 'db-0' }] });
  expect(await db.podUids()).toEqual([survivor]);
  expect(await writer.stop()).toEqual([]);
});

test('the data outlasts scaling to zero, and deleting and recreating the manifest', async () => {
  await db.patch({ spec: { numberOfInstances: 0 } });
  expect((await db.settled()).members).toBeUndefined();
  expect(await db.pods()).toEqual([]);
  await db.patch({ spec: { numberOfInstances: 1 } });
  await db.settled();

  const login = await db.credential('app');
  await db.delete();
  expect(await db.pods()).toEqual([]);
  db = await bed.cluster('db', { ...spec, volume: { size: '1.5Gi' } });
  expect(await db.eventualSql('SELECT name FROM origin', { ...app, as: login })).toEqual([{ name: 'first' }]);
});

test('a cluster whose volumes were removed by hand starts afresh under its old name', async () => {
  await namesake.delete();
  await bed.kubectl(['delete', 'pvc', '--all', '--namespace', namesake.namespace]);
  namesake = await bed.cluster('db', spec, { namespace: namesake.namespace });
  expect((await namesake.settled()).primary).toBe('db-0');
});
