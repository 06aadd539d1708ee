import { expect } from 'vitest';
import { resources } from '../../../shared/kube/resources.ts';
import { rotate } from '../../integration/credentials/support.ts';
import { eventually } from '../../support/eventually.ts';
import type { Bed } from '../support/bed.ts';
import { patient, type RunningCluster } from '../support/running-cluster.ts';
import { inspectStreams, installStreamCrd, stream } from '../support/streams.ts';
import type { Story } from './stage.ts';

const pooled = { as: 'reader', service: 'db-pooler', database: 'shop' };
const refused = /authentication failed/;

export const streams: Story = {
  name: 'a stream is added and removed',
  crashesAfter: [
    'SQL CREATE PUBLICATION',
    'Patroni PATCH /config',
    'PATCH fabriceventstreams/db',
    'DELETE fabriceventstreams/db',
    'Patroni PATCH /config',
    'SQL DROP PUBLICATION',
  ],
  async play(bed, db) {
    const { sql, slots, published, applications } = inspectStreams(bed, db);
    const found = async () => {
      const ours = (await slots()).filter((name) => name.startsWith('fes_'));
      return [ours, await published(), await applications()];
    };
    await installStreamCrd(bed);
    await sql('CREATE TABLE outbox (id int PRIMARY KEY)', 'app');
    await db.patch({ spec: { streams: [stream('feed', 'outbox')] } });
    await expect.poll(found, patient).toEqual([['fes_shop_feed'], [['fes_shop_feed', 'outbox']], ['feed']]);
    await sql('SELECT', 'fes_user');
    await db.settled();

    await db.patch({ spec: { streams: null } });
    await expect.poll(found, patient).toEqual([[], [], []]);
    await db.settled();
    // PostgreSQL could not start on a lower level if Patroni had kept the slot.
    const config = await bed.kubectl(['exec', 'db-0', '--', 'patronictl', 'show-config']);
    expect(config).toContain('wal_level: logical');
    expect(await sql('SHOW wal_level')).toEqual([{ wal_level: 'logical' }]);
  },
};

/** Sees that `change` ends the user's old password, and that the new one gets to the server and to new pods. */
async function expectNewPassword(bed: Bed, db: RunningCluster, user: string, change: () => Promise<unknown>) {
  const [uids, timeline, old] = await Promise.all([db.podUids(), db.timeline(), db.credential(user)]);
  await change();
  await db.rolled(uids);
  await db.eventualSql('SELECT', { as: user });
  await expect(db.sql('SELECT', { as: old })).rejects.toThrow(refused);
  const { password } = await db.credential(user);
  const variable = user === 'postgres' ? 'PGPASSWORD_SUPERUSER' : 'PGPASSWORD_STANDBY';
  for (const pod of ['db-0', 'db-1'])
    expect(await bed.kubectl(['exec', pod, '--', 'printenv', variable])).toBe(`${password}\n`);
  expect(await db.timeline(), 'one roll').toBe(timeline + 1);
}

const superuserSecret = 'PATCH secrets/postgres.db.credentials';
const pendingDiscarded = 'DELETE secrets/db.pending';

export const editedSuperuser: Story = {
  name: "the superuser's Secret is edited",
  crashesAfter: ['exec psql', superuserSecret, 'PATCH statefulsets/db'],
  async play(bed, db) {
    const password = "it's by hand";
    await expectNewPassword(bed, db, 'postgres', () => bed.putSecret(db.secretName('postgres'), { password }));
    expect(await db.credential('postgres')).toMatchObject({ password });
  },
};

export const deletedSuperuser: Story = {
  name: "the superuser's Secret is deleted",
  crashesAfter: ['exec psql', 'POST secrets', 'SQL ALTER ROLE', superuserSecret, pendingDiscarded],
  async play(bed, db) {
    const { metadata } = await db.secret('postgres');
    await expectNewPassword(bed, db, 'postgres', () => bed.kube.delete(resources.Secret, metadata));
  },
};

export const rotated = (user: string): Story => ({
  name: `the password of ${user} rotates`,
  crashesAfter: ['POST secrets', 'SQL ALTER ROLE', `PATCH secrets/${user}.db.credentials`, pendingDiscarded],
  play: (bed, db) => expectNewPassword(bed, db, user, () => rotate(db, user)),
});

export const pooler: Story = {
  name: 'a pooler gets its lookup function in every database',
  crashesAfter: ['SQL CREATE SCHEMA', 'SQL CREATE SCHEMA', 'SQL CREATE SCHEMA'],
  async play(_bed, db) {
    await db.patch({
      spec: {
        connectionPooler: { numberOfInstances: 1 },
        users: { reader: [] },
        userOptions: { reader: { rotation: { mode: 'inPlace' } } },
        databaseOptions: { shop: { connect: ['reader'] } },
      },
    });
    await db.eventualSql('SELECT', pooled);
    await db.settled();
    for (const database of ['postgres', 'template1', 'shop']) {
      const lookup = "SELECT has_function_privilege('pooler', 'pooler.user_lookup(text)', 'EXECUTE') AS granted";
      expect(await db.eventualSql(lookup, { database })).toEqual([{ granted: true }]);
    }
  },
};

/** It needs the pooler of the story above. */
export const revocation: Story = {
  name: 'a revocation ends the sessions at the pooler and at both servers',
  crashesAfter: ['SQL KILL_CLIENT', 'SQL pg_terminate_backend', 'SQL pg_terminate_backend'],
  async play(_bed, db) {
    const leaked = await db.credential('reader');
    const targets = ['db-pooler', 'db', 'db-repl'].map((service) => ({ ...pooled, service, as: leaked }));
    const thieves = await Promise.all(targets.map((target) => eventually(() => db.connect(target), patient)));
    await Promise.all(thieves.map((thief) => thief.query('SELECT')));

    await rotate(db, 'reader', { revoke: true });
    await eventually(() => db.sql('SELECT', pooled));
    for (const thief of thieves) await expect(thief.query('SELECT')).rejects.toThrow();
    for (const target of targets) await expect(db.sql('SELECT', target)).rejects.toThrow(refused);
  },
};

export const olderPoolerRevocation: Story = {
  ...revocation,
  name: 'a revocation leaves no database paused in an older PgBouncer',
  olderPooler: true,
  crashesAfter: ['SQL KILL', 'SQL RESUME'],
};
