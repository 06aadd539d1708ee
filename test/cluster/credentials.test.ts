import { expect, test } from 'vitest';
import { resources } from '../../shared/kube/resources.ts';
import { rotate } from '../integration/credentials/support.ts';
import { eventually } from '../support/eventually.ts';
import { useBed } from './support/bed.ts';
import { patient } from './support/running-cluster.ts';

const bed = useBed();
let db;

const streaming = () =>
  eventually(async () => expect(await db.sql('TABLE pg_stat_replication')).toHaveLength(1), patient);
const replica = async () => {
  const { primary } = await db.status();
  return (await db.pods()).find(({ metadata }) => metadata.name !== primary);
};

test('users log in, and a revocation ends their sessions on the replica too', async () => {
  db = await bed.cluster('db', { numberOfInstances: 2, users: { app: [] }, databases: { shop: 'app' } });
  await db.settled();
  const uids = await db.podUids();
  const holders = "SELECT pg_has_role('admin', 'app', 'MEMBER WITH ADMIN OPTION') AS held";
  expect(await db.eventualSql(holders, { as: 'app', database: 'shop' })).toEqual([{ held: true }]);

  const host = (await replica()).status.podIP;
  const reader = await eventually(() => db.connect({ as: 'app', host }), patient);
  await rotate(db, 'app', { revoke: true });
  await expect(reader.query('SELECT 1')).rejects.toThrow();
  await db.sql('SELECT 1', { as: 'app', host });
  expect(await db.podUids()).toEqual(uids);
});

test('a revocation is not done while a replica is silent', async () => {
  const { metadata, status } = await replica();
  const reader = await eventually(() => db.connect({ as: 'app', host: status.podIP }), patient);
  const signalPostmaster = (signal) => bed.kubectl(['exec', metadata.name, '--', 'pkill', signal, '-ox', 'postgres']);
  await signalPostmaster('-STOP');
  const revoked = rotate(db, 'app', { revoke: true });
  try {
    await db.condition('RotationReady', { reason: 'Revoking', message: expect.stringContaining(metadata.name) });
    await reader.query('SELECT 1');
  } finally {
    await signalPostmaster('-CONT');
  }
  await revoked;
  await expect(reader.query('SELECT 1')).rejects.toThrow();
});

test('a new primary gets the passwords that it lacks, and no pod restarts for that', async () => {
  const uids = await db.podUids();
  await db.sql("ALTER ROLE app PASSWORD 'missed'; ALTER ROLE postgres PASSWORD 'missed'");
  await db.switchOver('first');
  await db.eventualSql('SELECT 1', { as: 'app' });
  await db.eventualSql('SELECT 1');
  await db.settled();
  expect(await db.podUids()).toEqual(uids);
});

test('the system passwords rotate, and the pods are replaced for them', async () => {
  const [uids, before] = [await db.podUids(), await db.credential('postgres')];
  await Promise.all([rotate(db, 'postgres'), rotate(db, 'standby')]);
  await db.rolled(uids);
  await streaming();
  await expect(db.sql('SELECT 1', { as: before })).rejects.toThrow('password authentication failed');
});

test('neither an edited nor a deleted superuser Secret locks pgherd out', async () => {
  await db.patch({ spec: { numberOfInstances: 1 } });
  await eventually(async () => (await db.pods()).length === 1, patient);
  await db.settled();
  let uids = await db.podUids();
  await bed.putSecret(db.secretName('postgres'), { password: "it's by hand" });
  await db.eventualSql('SELECT 1', { as: { username: 'postgres', password: "it's by hand" } });
  await db.rolled(uids);

  uids = await db.podUids();
  await bed.kube.delete(resources.Secret, (await db.secret('postgres')).metadata);
  await db.rolled(uids);
  await db.edit({ users: { later: [] } });
  expect(await db.eventualSql('SELECT current_user', { as: 'later' })).toEqual([{ current_user: 'later' }]);
  await db.eventualSql('SELECT 1');
});
