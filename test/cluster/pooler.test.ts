import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, test } from 'vitest';
import { resources } from '../../shared/kube/resources.ts';
import { rotate } from '../integration/credentials/support.ts';
import { eventually } from '../support/herd.ts';
import { useBed } from './support/bed.ts';
import { image } from './support/images.ts';
import { hasty, patient, type RunningCluster } from './support/running-cluster.ts';

const bed = useBed({ config: { connection_pooler_image: image('pooler') } });
const pooled = { service: 'db-pooler', database: 'shop' };
const refused = /authentication failed/;
let db: RunningCluster;

beforeAll(async () => {
  db = await bed.cluster('db', {
    numberOfInstances: 2,
    connectionPooler: { numberOfInstances: 2, maxDBConnections: 20 },
    enableReplicaConnectionPooler: true,
    users: { app: [], busy: [], brief: [], dated: [], fixed: [] },
    userOptions: {
      busy: { rotation: { mode: 'dated' } },
      brief: { rotation: { mode: 'dated', overlap: '1h' } },
      dated: { rotation: { mode: 'dated' } },
      fixed: { rotation: { mode: 'inPlace' } },
    },
    databases: { shop: 'app' },
    databaseOptions: { shop: { connect: ['busy', 'brief', 'dated', 'fixed'] } },
  });
  await db.settled();
  await poolersSettled();
  await db.eventualSql('SELECT', { ...pooled, as: 'app' });
});

const poolerPods = () => bed.kube.list(resources.Pod, { namespace: bed.namespace, labels: 'connection-pooler' });

function poolersSettled() {
  return eventually(async () => {
    const { conditions } = await db.status();
    expect(conditions).toContainEqual(expect.objectContaining({ type: 'PoolerReady', status: 'True' }));
  }, patient);
}

test('one pooler leads to the primary and the other to a replica', async () => {
  const query = 'SELECT current_user, pg_is_in_recovery() AS replica';
  expect(await db.sql(query, { ...pooled, as: 'app' })).toEqual([{ current_user: 'app', replica: false }]);
  const replica = await db.eventualSql(query, { ...pooled, as: 'app', service: 'db-pooler-repl' });
  expect(replica).toEqual([{ current_user: 'app', replica: true }]);
  await expect(db.sql('SELECT', { ...pooled, as: { username: 'app', password: 'wrong' } })).rejects.toThrow(refused);
});

test('a replaced login works through the pooler until its date, although its server connection is still open', async () => {
  const replaced = await db.credential('brief');
  await rotate(db, 'brief');
  const [{ status }] = (await poolerPods()).filter(({ metadata }) => metadata.labels['spilo-role'] === 'master');
  const onePod = { ...pooled, host: status.podIP };
  await db.sql('SELECT', { ...onePod, as: replaced });

  const [{ ends }] = await db.sql(
    "SELECT rolvaliduntil < now() + '61 min' AS ends FROM pg_roles WHERE rolname = 'brief'",
  );
  expect(ends).toBe(true);
  // Stands for the passing of the hour, with no help from pgherd.
  await bed.pgherd.signal('SIGSTOP');
  try {
    await db.sql("ALTER ROLE brief VALID UNTIL '2000-01-01'");
    await expect(db.sql('SELECT', { ...onePod, as: replaced })).rejects.toThrow(refused);
    await db.sql('SELECT', { ...onePod, as: 'brief' });
  } finally {
    await bed.pgherd.signal('SIGCONT');
  }
});

test.each(['dated', 'fixed'])('revoking the user %s ends its pooled connections, and no others', async (user) => {
  const leaked = await db.credential(user);
  const services = ['db-pooler', 'db-pooler-repl'];
  const thieves = await Promise.all(services.map((service) => db.connect({ ...pooled, service, as: leaked })));
  const bystander = await db.connect({ ...pooled, as: 'app' });
  await Promise.all([...thieves, bystander].map((client) => client.query('SELECT')));
  const pods = (await poolerPods()).map(({ metadata }) => metadata.uid);

  await rotate(db, user, { revoke: true });
  // After this each pod has the new password, with which it could serve a client that it has kept.
  for (const { status } of await poolerPods())
    await db.eventualSql('SELECT', { ...pooled, host: status.podIP, as: user });
  for (const thief of thieves) await expect(thief.query('SELECT')).rejects.toThrow();
  await expect(db.sql('SELECT', { ...pooled, as: leaked })).rejects.toThrow(refused);
  await bystander.query('SELECT');
  await bystander.end();
  expect((await poolerPods()).map(({ metadata }) => metadata.uid)).toEqual(pods);
});

test("a new password for the pooler's own role rolls its pods, and clients go on", async () => {
  const before = (await poolerPods()).map(({ metadata }) => metadata.uid);
  const databasePods = await db.podUids();
  const replaced = await db.credential('pooler');
  await rotate(db, 'pooler');
  await eventually(async () => (await poolerPods()).every(({ metadata }) => !before.includes(metadata.uid)), patient);
  await poolersSettled();

  await expect(db.sql('SELECT', { as: replaced })).rejects.toThrow(refused);
  for (const { status } of await poolerPods()) await db.sql('SELECT', { ...pooled, host: status.podIP, as: 'app' });
  // The Service picks a pod at random, and forgets the old ones with a delay.
  await eventually(async () => {
    for (let count = 0; count < 12; count++) await db.sql('SELECT', { ...pooled, ...hasty, as: 'app' });
  }, patient);
  expect(await db.podUids()).toEqual(databasePods);
});

test('a client that rereads its Secret sees no failed login across 200 rotations', async () => {
  const failures: string[] = [];
  const logins = new Set<string>();
  let rotating = true;
  const client = (async () => {
    while (rotating) {
      const as = await db.credential('busy');
      await db.sql('SELECT', { ...pooled, as }).then(
        () => logins.add(as.username),
        (error) => failures.push(`${as.username}: ${error.message}`),
      );
      await sleep(10);
    }
  })();
  try {
    for (let count = 0; count < 200; count++) await rotate(db, 'busy');
  } finally {
    rotating = false;
    await client;
  }
  expect(failures).toEqual([]);
  expect(logins.size).toBeGreaterThan(20);
});

test('a pooler image that is missing is named, while the old pods serve', async () => {
  await db.patch({ spec: { connectionPooler: { dockerImage: image('pooler', 'missing') } } });
  await db.condition('PoolerReady', { reason: 'ImageMissing', message: expect.stringContaining('pooler:missing') });
  await db.ready();
  await db.sql('SELECT', { ...pooled, as: 'app' });
});
