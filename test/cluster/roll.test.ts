import { beforeAll, expect, test } from 'vitest';
import { resources } from '../../shared/kube/resources.ts';
import { eventually } from '../support/eventually.ts';
import { useBed } from './support/bed.ts';
import { nextPostgresImage, postgresImage } from './support/images.ts';
import { patient, type RunningCluster } from './support/running-cluster.ts';
import { startWriter } from './support/writer.ts';

// This file runs on Endpoints, Patroni's other store.
const bed = useBed({ config: { kubernetes_use_configmaps: 'false' } });
const app = { as: 'app', database: 'shop' };
let db: RunningCluster;

const images = async () => (await db.pods()).map(({ spec }) => spec.containers[0].image);
const startTimes = async () => {
  const ask = (host: string) => db.sql('SELECT pg_postmaster_start_time() AS time', { host });
  const times = (await db.pods()).map(async (pod) => [
    pod.metadata.name,
    (await ask(pod.status.podIP))[0].time.getTime(),
  ]);
  return Object.fromEntries(await Promise.all(times));
};

beforeAll(async () => {
  db = await bed.cluster('db', { numberOfInstances: 2, users: { app: [] }, databases: { shop: 'app' } });
  await db.ledByFirstPod();
});

test('the cluster keeps its store when the configuration names another', async () => {
  const uids = await db.podUids();
  await bed.configure({ kubernetes_use_configmaps: 'true', custom_pod_annotations: 'seen:yes' });
  await expect.poll(async () => (await db.pod('db-0')).metadata.annotations.seen).toBe('yes');
  await bed.idle();
  expect((await bed.kube.get(resources.Endpoints, db)).metadata.annotations.leader).toBe('db-0');
  expect((await bed.kube.get(resources.Service, db)).spec.selector).toBeUndefined();
  expect(await db.podUids()).toEqual(uids);
});

test('a roll makes one switchover and loses no write', async () => {
  const writer = await startWriter(db, app);
  const [timeline, [oldPrimary, oldReplica]] = await Promise.all([db.timeline(), db.podUids()]);
  await db.patch({ spec: { dockerImage: nextPostgresImage } });

  expect((await db.rolled([oldPrimary, oldReplica])).primary).toBe('db-1');
  expect(await images()).toEqual([nextPostgresImage, nextPostgresImage]);
  expect(await db.timeline()).toBe(timeline + 1);
  expect(await writer.stop()).toEqual([]);
});

test('a roll stops at a pod that does not come back, and goes on when the manifest is fixed', async () => {
  const primary = (await db.pod('db-1')).metadata.uid;
  await db.patch({ spec: { dockerImage: 'localhost/bed/no-such-image:1' } });
  await db.condition('Stalled', { reason: 'ImageMissing', message: expect.stringMatching(/db-0.*no-such-image/) });
  await db.condition('Ready', { status: 'True' });

  await db.patch({ spec: { dockerImage: nextPostgresImage } });
  expect((await db.settled()).primary).toBe('db-1');
  // The primary had the restored image all along.
  expect((await db.pod('db-1')).metadata.uid).toBe(primary);
});

test('a lazy upgrade leaves running pods alone', async () => {
  const uids = await db.podUids();
  await bed.configure({ enable_lazy_spilo_upgrade: 'true', custom_pod_annotations: 'seen:lazy' });
  await expect.poll(async () => (await db.pod('db-0')).metadata.annotations.seen).toBe('lazy');
  await db.patch({ spec: { dockerImage: null } });
  await db.settled();
  expect((await bed.kube.get(resources.StatefulSet, db)).spec.template.spec.containers[0].image).toBe(postgresImage);
  expect(await db.podUids()).toEqual(uids);
});

test('rotating the system passwords rolls the pods, which also get the lazy image', async () => {
  const uids = await db.podUids();
  const old = await db.credential('postgres');
  await db.patch({ spec: { usersWithInPlaceSecretRotation: ['postgres', 'standby'] } });
  for (const user of ['postgres', 'standby']) {
    await expect.poll(async () => (await db.credential(user)).nextRotation).toBeTruthy();
    await bed.putSecret(db.secretName(user), { nextRotation: '2020-01-01T00:00:00Z' });
  }

  await db.rolled(uids);
  expect(await images()).toEqual([postgresImage, postgresImage]);
  await expect(db.sql('SELECT 1', { as: old })).rejects.toThrow('password authentication failed');
  for (const { metadata } of await db.pods()) {
    const env = await bed.kubectl([
      'exec',
      metadata.name,
      '--',
      'printenv',
      'PGPASSWORD_SUPERUSER',
      'PGPASSWORD_STANDBY',
    ]);
    expect(env.trim().split('\n')).toEqual([
      (await db.credential('postgres')).password,
      (await db.credential('standby')).password,
    ]);
  }
  await db.edit({ users: { later: [] } });
  await db.sql('SELECT 1', { as: 'later' });
});

test('settings are applied and removed without a restart', async () => {
  const started = await startTimes();
  const slots = async () =>
    (await db.sql("SELECT slot_name FROM pg_replication_slots WHERE slot_name = 'archiver'")).length;
  await db.patch({
    spec: { postgresql: { parameters: { work_mem: '9MB' } }, patroni: { slots: { archiver: { type: 'physical' } } } },
  });
  await expect.poll(() => db.setting('work_mem')).toEqual(['9MB', '9MB']);
  await expect.poll(slots).toBe(1);

  await db.patch({ spec: { postgresql: { parameters: null }, patroni: { slots: null } } });
  await expect.poll(() => db.setting('work_mem')).toEqual(['4MB', '4MB']);
  await expect.poll(slots).toBe(0);
  expect(await startTimes()).toEqual(started);
});

test.each([
  { value: '120', first: 'replica' },
  { value: '60', first: 'primary' },
])('max_connections $value restarts the $first first', async ({ value, first }) => {
  const uids = await db.podUids();
  await db.patch({ spec: { postgresql: { parameters: { max_connections: value } } } });
  await eventually(async () => expect(await db.setting('max_connections')).toEqual([value, value]), patient);
  const { members } = await db.settled();
  const started = await startTimes();
  expect(members.toSorted((a, b) => started[a.name] - started[b.name])[0].role).toBe(first);
  expect(await db.podUids()).toEqual(uids);
});

test('a requested switchover happens once, in synchronous mode too', async () => {
  await db.patch({ spec: { patroni: { synchronous_mode: true } } });
  await expect.poll(async () => (await db.status()).members.map(({ role }) => role)).toContain('sync_standby');
  const [timeline, { primary }] = await Promise.all([db.timeline(), db.settled()]);

  expect((await db.switchOver('monday')).primary).not.toBe(primary);
  expect(await db.switchOver('tuesday/db-7')).toMatchObject({
    switchover: { state: 'refused', message: 'db-7 is not a member' },
  });
  expect((await db.switchOver(`wednesday/${primary}`)).primary).toBe(primary);
  await db.annotate({ 'pgherd.io/reconcile': 'again' });
  await bed.idle();
  expect(await db.timeline()).toBe(timeline + 2);
});
