import { describe, expect, test } from 'vitest';
import { resources } from '../../../shared/kube/resources.ts';
import { eventually, useHerd } from '../../support/herd.ts';
import { avoidMidnight } from '../../support/midnight.ts';

const kinds = ['Service', 'StatefulSet', 'PodDisruptionBudget', 'Secret', 'PersistentVolumeClaim'];

/** There is no controller manager, so a deleted claim keeps its protection finalizer and only shows a timestamp. */
async function kindsLeft(herd, { name }) {
  const selection = { namespace: herd.namespace, labels: { 'cluster-name': name } };
  const lists = await Promise.all(kinds.map((kind) => herd.kube.list(resources[kind], selection)));
  return kinds.filter((_, index) => lists[index].some(({ metadata }) => !metadata.deletionTimestamp));
}

async function clusterWithVolume(herd, name, annotations) {
  const db = await herd.postgresql(name, { users: { app: [] } }, { annotations });
  await herd.kube.create(resources.PersistentVolumeClaim, {
    metadata: {
      namespace: herd.namespace,
      name: `pgdata-${name}-0`,
      labels: { application: 'spilo', 'cluster-name': name },
    },
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } },
  });
  await db.ready();
  expect(await kindsLeft(herd, db)).toEqual(kinds);
  return db;
}

const data = ['Secret', 'PersistentVolumeClaim'];

describe('with the finalizer', () => {
  const herd = useHerd({ config: { enable_owner_references: 'true' } });

  test('volumes and Secrets stay, without an owner, and a new manifest of that name takes them up', async () => {
    const db = await clusterWithVolume(herd, 'kept');
    const { password } = await db.credential('app');
    expect((await db.secret('app')).metadata.ownerReferences).toBeUndefined();
    expect((await herd.kube.get(resources.Service, db)).metadata.ownerReferences).toMatchObject([
      { uid: db.uid, controller: true },
    ]);
    await db.delete();
    expect(await kindsLeft(herd, db)).toEqual(data);

    const again = await herd.postgresql('kept', { users: { app: [] } });
    await again.ready();
    expect((await again.credential('app')).password).toBe(password);
  });

  test('the annotation removes the data too, but never a Secret that a person supplied', async () => {
    const supplied = await herd.putSecret('app.gone.credentials.postgresql.acid.zalan.do', {
      username: 'app',
      password: 'mine',
    });
    const db = await clusterWithVolume(herd, 'gone', { 'pgherd.io/delete-data': 'true' });
    await db.delete();
    const secrets = (await herd.kube.list(resources.Secret, { namespace: herd.namespace })).map(
      ({ metadata }) => metadata.name,
    );
    expect(secrets.filter((name) => name.includes('.gone.'))).toEqual([supplied.metadata.name]);
    expect(await kindsLeft(herd, db)).not.toContain('PersistentVolumeClaim');
  });

  test('a deletion while pgherd is down is finished at its start', async () => {
    const db = await clusterWithVolume(herd, 'meanwhile');
    await herd.pgherd.kill();
    await db.delete({ wait: false });
    await herd.redis.flushall();
    await herd.pgherd.start();
    await db.delete();
    expect(await kindsLeft(herd, db)).toEqual(data);
  });

  test("the retention policy removes the data, unless one of Zalando's switches forbids it", async () => {
    await herd.configure(
      {
        persistent_volume_claim_retention_policy: 'when_deleted:delete',
        enable_persistent_volume_claim_deletion: 'false',
      },
      { wait: true },
    );
    const forbidden = await clusterWithVolume(herd, 'forbidden');
    await forbidden.delete();
    expect(await kindsLeft(herd, forbidden)).toEqual(data);

    await herd.configure({ enable_persistent_volume_claim_deletion: null }, { wait: true });
    const allowed = await clusterWithVolume(herd, 'allowed');
    await allowed.delete();
    expect(await kindsLeft(herd, allowed)).toEqual([]);
  });

  test('delete protection keeps the cluster in service until both annotations match', async () => {
    await avoidMidnight();
    await herd.configure(
      {
        persistent_volume_claim_retention_policy: null,
        delete_annotation_name_key: 'delete-name',
        delete_annotation_date_key: 'delete-date',
      },
      { wait: true },
    );
    const db = await clusterWithVolume(herd, 'guarded', { 'delete-name': 'guarded', 'delete-date': '2020-01-01' });
    await db.delete({ wait: false });
    const { message } = await db.condition('Ready', { status: 'False', reason: 'DeletionProtected' });
    await herd.kube.delete(resources.Service, (await herd.kube.get(resources.Service, db)).metadata);
    await expect.poll(() => herd.kube.get(resources.Service, db)).toBeDefined();

    await db.annotate({ 'delete-date': message.match(/delete-date=(\S+)/)[1] });
    await db.delete();
    expect(await kindsLeft(herd, db)).toEqual(data);
  });

  test('a protected deletion goes on once the protection is switched off', async () => {
    await herd.configure({ delete_annotation_name_key: 'delete-name' }, { wait: true });
    const db = await clusterWithVolume(herd, 'released');
    await db.delete({ wait: false });
    await db.condition('Stalled', { status: 'True', reason: 'DeletionProtected' });
    await herd.idle();
    await herd.configure({ delete_annotation_name_key: null, delete_annotation_date_key: null });
    await db.delete();
    expect(await kindsLeft(herd, db)).toEqual(data);
  });
});

describe('without the finalizer', () => {
  const herd = useHerd({ config: { enable_finalizers: 'false' } });

  test('a deletion that the watcher sees is cleaned up as the manifest last asked', async () => {
    const db = await clusterWithVolume(herd, 'seen', { 'pgherd.io/delete-data': 'true' });
    expect((await db.get()).metadata.finalizers).toBeUndefined();
    await db.delete();
    await eventually(async () => expect(await kindsLeft(herd, db)).toEqual([]));
  });

  test('while pgherd is down: a deleted cluster is cleaned up, and a recreated one keeps its objects', async () => {
    const [deleted, recreated] = [await clusterWithVolume(herd, 'deleted'), await clusterWithVolume(herd, 'recreated')];
    const { uid } = (await herd.kube.get(resources.StatefulSet, recreated)).metadata;
    await herd.pgherd.stop();
    await Promise.all([deleted.delete(), recreated.delete()]);
    const successor = await herd.postgresql('recreated', { users: { app: [] } });
    await herd.pgherd.start();
    await successor.ready();
    await expect.poll(() => kindsLeft(herd, deleted)).toEqual(data);
    await herd.idle();
    expect(await kindsLeft(herd, deleted)).toEqual(data);
    expect((await herd.kube.get(resources.StatefulSet, recreated)).metadata).toMatchObject({
      uid,
      labels: { 'pgherd.io/cluster-uid': successor.uid },
    });
  });

  test('an unconfirmed deletion leaves everything running, and reports the orphans', async () => {
    await herd.configure({ delete_annotation_name_key: 'delete-name' }, { wait: true });
    const db = await clusterWithVolume(herd, 'orphaned');
    await db.delete();
    await eventually(async () => expect(await herd.kubectl(['get', 'events'])).toMatch(/Warning\s+Orphaned/));
    expect(await kindsLeft(herd, db)).toEqual(kinds);
  });
});
