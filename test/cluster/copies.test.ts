import { beforeAll, expect, test } from 'vitest';
import { useBed } from './support/bed.ts';
import type { RunningCluster } from './support/running-cluster.ts';

const bed = useBed();
const spec = { users: { app: [] }, databases: { shop: 'app' } };
const app = { as: 'app', database: 'shop' };
let source: RunningCluster;

beforeAll(async () => {
  source = await bed.cluster('source', spec);
  await source.eventualSql('CREATE TABLE items AS SELECT 1 AS n', app);
});

test('a clone starts with the data of a live cluster and with passwords of its own', async () => {
  const clone = await bed.cluster('clone', { ...spec, clone: { cluster: 'sauce' } });
  await clone.condition('WorkloadReady', {
    reason: 'ContainerMisconfigured',
    message: expect.stringContaining('standby.sauce.'),
  });

  await clone.patch({ spec: { clone: { cluster: 'source' } } });
  await clone.settled();
  expect(await clone.eventualSql('SELECT n FROM items', app)).toEqual([{ n: 1 }]);
  await expect(clone.sql('SELECT 1', { as: await source.credential('app') })).rejects.toThrow(
    'password authentication failed',
  );

  const uids = await clone.podUids();
  await clone.patch({ spec: { clone: null } });
  await clone.settled();
  expect(await clone.podUids()).toEqual(uids);
  await clone.patch({ spec: { numberOfInstances: 0 } });
});

test('a standby follows its source, and takes writes once the manifest drops standby', async () => {
  for (const user of ['postgres', 'standby', 'app']) {
    const { username, password } = await source.credential(user);
    await bed.putSecret(source.secretName(user).replace('.source.', '.follower.'), { username, password });
  }
  const follower = await bed.cluster('follower', { ...spec, standby: { standby_host: 'source' } });
  const status = await follower.settled();
  expect(status.members).toMatchObject([{ role: 'standby_leader' }]);
  expect(status.primary).toBeUndefined();
  await source.sql('INSERT INTO items VALUES (2)', app);
  await expect.poll(() => follower.sql('SELECT max(n) FROM items', app)).toEqual([{ max: 2 }]);
  await expect(follower.sql('INSERT INTO items VALUES (3)', app)).rejects.toThrow('read-only');

  const uids = await follower.podUids();
  await follower.patch({ spec: { standby: null, users: { later: [] } } });
  await follower.eventualSql('INSERT INTO items VALUES (3)', app);
  expect((await follower.settled()).primary).toBe('follower-0');
  await follower.sql('SELECT 1', { as: 'later' });
  expect(await follower.podUids()).toEqual(uids);
  await follower.patch({ spec: { numberOfInstances: 0 } });
});

test("a major upgrade waits for its window, runs Spilo's script once, and reports its failure", async () => {
  const uids = await source.podUids();
  const inThreeDays = new Date(Date.now() + 3 * 86_400_000).toUTCString().slice(0, 3);
  await source.patch({ spec: { postgresql: { version: '18' }, maintenanceWindows: [`${inThreeDays}:01:00-02:00`] } });
  await source.condition('WorkloadReady', { reason: 'OutsideMaintenanceWindow' });
  await source.ready();
  expect(await source.podUids()).toEqual(uids);

  await source.patch({ spec: { maintenanceWindows: ['00:00-23:59'] } });
  await source.condition('Stalled', { reason: 'UpgradeFailed' });
  // The test image's script upgrades nothing, and says how it was called.
  const log = await bed.kubectl(['exec', 'source-0', '--', 'cat', 'last_upgrade.log']);
  expect(log.trim()).toBe("cannot upgrade to 18 as postgres with arguments ['1']");
  expect((await source.get()).metadata.annotations).toHaveProperty('last-major-upgrade-failure');

  await source.patch({ spec: { postgresql: { version: '17' } } });
  await source.settled();
  expect((await source.get()).metadata.annotations ?? {}).not.toHaveProperty('last-major-upgrade-failure');
  expect(await source.eventualSql('SELECT count(*)::int FROM items', app)).toEqual([{ count: 2 }]);
});
