// Each story starts from two healthy instances, whichever of them leads, and leaves two.
import { expect } from 'vitest';
import { restartMark } from '../../../shared/domain/workload/pending-restarts.ts';
import { upgradeMark, upgradeResults } from '../../../shared/domain/workload/upgrade.ts';
import { eventually } from '../../support/eventually.ts';
import type { Bed } from '../support/bed.ts';
import { nextPostgresImage, postgresImage } from '../support/images.ts';
import { patient, type RunningCluster } from '../support/running-cluster.ts';
import type { Story } from './stage.ts';

const patchConfig = 'Patroni PATCH /config';
const restart = 'Patroni POST /restart';
const switchOver = 'Patroni POST /switchover';
const patchStatefulSet = 'PATCH statefulsets/db';

/** How often PostgreSQL has started in each pod, by its own log. */
async function starts(bed: Bed) {
  const logs = await Promise.all(['db-0', 'db-1'].map((pod) => bed.kubectl(['logs', pod])));
  return logs.map((log) => log.match(/LOG: {2}starting PostgreSQL/g)?.length ?? 0);
}

async function setParameter(bed: Bed, db: RunningCluster, name: string, value: string | null, shown = value) {
  const [uids, before] = await Promise.all([db.podUids(), starts(bed)]);
  await db.patch({ spec: { postgresql: { parameters: { [name]: value } } } });
  await eventually(async () => expect(await db.setting(name)).toEqual([shown, shown]), patient);
  await db.settled();
  expect(await db.podUids()).toEqual(uids);
  return { restarts: (await starts(bed)).map((count, index) => count - before[index]) };
}

/** Sees that `change` moves the primary exactly so often. */
async function expectSwitchovers(count: number, db: RunningCluster, change: () => Promise<unknown>) {
  const timeline = await db.timeline();
  await change();
  expect(await db.timeline()).toBe(timeline + count);
}

export const parameter: Story = {
  name: 'a parameter is set and removed',
  crashesAfter: [patchConfig, patchConfig],
  async play(bed, db) {
    expect(await setParameter(bed, db, 'work_mem', '9MB')).toEqual({ restarts: [0, 0] });
    expect(await setParameter(bed, db, 'work_mem', null, '4MB')).toEqual({ restarts: [0, 0] });
  },
};

const restarting = (name: string, value: string): Story['play'] => {
  return async (bed, db) => expect(await setParameter(bed, db, name, value)).toEqual({ restarts: [1, 1] });
};

export const raisedLimit: Story = {
  name: 'a raised limit restarts each server once',
  crashesAfter: [patchConfig, restart, restart],
  play: restarting('max_connections', '120'),
};

export const loweredLimit: Story = {
  name: 'a lowered limit restarts each server once, with the crashes during the restarts',
  unanswered: true,
  crashesAfter: [patchConfig, restart, restart],
  play: restarting('max_connections', '60'),
};

export const markedRestart: Story = {
  name: 'a restart is marked on its pod',
  // A crash after the restart leaves nothing to mark.
  spare: 'POST /restart',
  crashesAfter: [patchConfig],
  async play(bed, db) {
    await restarting('max_locks_per_transaction', '80')(bed, db);
    for (const { metadata } of await db.pods()) expect(metadata.annotations).toHaveProperty([restartMark]);
  },
};

const requested = (request: string): Story['play'] => {
  return (_bed, db) =>
    expectSwitchovers(1, db, async () => expect((await db.switchOver(request)).switchover?.state).toBe('done'));
};

export const switchover: Story = {
  name: 'a requested switchover happens once',
  crashesAfter: [patchConfig, switchOver, patchConfig],
  play: requested('monday'),
};

export const unansweredSwitchover: Story = {
  ...switchover,
  name: 'a requested switchover happens once, with a crash during it',
  unanswered: true,
  play: requested('tuesday'),
};

export const scaleDown: Story = {
  name: 'a scale-down moves the primary first',
  crashesAfter: [switchOver, patchStatefulSet, patchStatefulSet],
  async play(_bed, db) {
    await db.switchOver('up/db-1');
    await expectSwitchovers(1, db, async () => {
      await db.patch({ spec: { numberOfInstances: 1 } });
      await eventually(async () => (await db.pods()).length === 1, patient);
      expect((await db.settled()).primary).toBe('db-0');
      await db.patch({ spec: { numberOfInstances: 2 } });
      expect((await db.settled()).members).toHaveLength(2);
    });
  },
};

export const roll: Story = {
  name: 'a roll makes one switchover',
  crashesAfter: [patchStatefulSet, 'DELETE pods/db-N', switchOver, 'DELETE pods/db-N'],
  async play(_bed, db) {
    const images = async () => (await db.pods()).map(({ spec }) => spec.containers[0].image);
    const dockerImage = (await images()).includes(postgresImage) ? nextPostgresImage : postgresImage;
    const uids = await db.podUids();
    await expectSwitchovers(1, db, async () => {
      await db.patch({ spec: { dockerImage } });
      await db.rolled(uids);
    });
    expect(await images()).toEqual([dockerImage, dockerImage]);
  },
};

export const unansweredRoll: Story = {
  ...roll,
  name: 'a roll makes one switchover, with a crash during it',
  unanswered: true,
};

export const grownVolume: Story = {
  name: 'a larger volume replaces the StatefulSet and no pod',
  crashesAfter: ['PATCH persistentvolumeclaims/pgdata-db-N', 'DELETE statefulsets/db', patchStatefulSet],
  async play(bed, db) {
    const uids = await db.podUids();
    await db.patch({ spec: { volume: { size: '2Gi' } } });
    await db.settled();
    const sizes = '{..spec.resources.requests.storage}';
    expect(await bed.kubectl(['get', 'statefulset,pvc', '--output', `jsonpath=${sizes}`])).toBe('2Gi 2Gi 2Gi');
    expect(await db.podUids()).toEqual(uids);
  },
};

export const upgrade: Story = {
  name: "a major upgrade runs Spilo's script once, and records its result",
  // The command that asks how the script is doing.
  spare: 'running',
  crashesAfter: ['PATCH pods/db-N', 'exec mkdir', 'PATCH postgresqls/db', 'exec rm', 'PATCH pods/db-N'],
  async play(bed, db) {
    const annotations = async () => (await db.get()).metadata.annotations ?? {};
    await db.patch({ spec: { postgresql: { version: '18' }, maintenanceWindows: ['00:00-23:59'] } });
    // The test image's script upgrades nothing, and fails.
    await db.condition('Stalled', { reason: 'UpgradeFailed' });
    const { primary } = await db.status();
    expect(await bed.kubectl(['exec', primary, '--', 'cat', '/tmp/upgrade-runs'])).toBe('run\n');
    expect(await annotations()).toHaveProperty(upgradeResults.failure);
    expect((await db.pod(primary)).metadata.annotations).not.toHaveProperty([upgradeMark]);

    await db.patch({ spec: { postgresql: { version: '17' }, maintenanceWindows: null } });
    await db.settled();
    expect(await annotations()).not.toHaveProperty(upgradeResults.failure);
  },
};
