import { expect, test } from 'vitest';
import { resources } from '../../../shared/kube/resources.ts';
import { eventually, useHerd } from '../../support/herd.ts';
import { decodeSecret } from '../../support/test-cluster.ts';

const herd = useHerd({ config: { inherited_annotations: 'owner', downscaler_annotations: 'downscaler/.*' } });
const get = (resource, name: string) => herd.kube.get(resource, { namespace: herd.namespace, name });
const templateOf = async (name: string) => (await get(resources.Deployment, name)).spec.template;
const userList = async (name: string) => decodeSecret(await get(resources.Secret, `${name}-u`))['userlist.txt'];

async function envOf(name: string) {
  const [{ env }] = (await templateOf(name)).spec.containers;
  return Object.fromEntries(env.map(({ name, value }) => [name, value]));
}

test('each pooler comes and goes with its switch, and a converged one costs no write', async () => {
  const connectionPooler = { numberOfInstances: 3, maxDBConnections: 50, mode: 'session' };
  const db = await herd.postgresql('both', {
    connectionPooler,
    enableReplicaConnectionPooler: true,
    services: { replica: { port: 6000 } },
  });
  await db.ready();
  const { password } = await db.credential('pooler');
  expect(await userList('both-pooler-repl')).toBe(`"pooler" "${password}"\n`);
  expect(await envOf('both-pooler-repl')).toMatchObject({
    PGHOST: 'both-repl',
    PGPORT: '6000',
    CONNECTION_POOLER_MODE: 'session',
    CONNECTION_POOLER_MAX_DB_CONN: '16',
    CONNECTION_POOLER_DEFAULT_SIZE: '8',
  });
  const { selector } = (await get(resources.Service, 'both-pooler')).spec;
  expect((await templateOf('both-pooler')).metadata.labels).toMatchObject(selector);
  expect((await templateOf('both-pooler-repl')).metadata.labels).not.toMatchObject(selector);

  await herd.idle();
  const recording = herd.record();
  await db.annotate({ 'pgherd.io/reconcile': '1' });
  await eventually(async () => (await recording.kubeRequests()).some(({ resource }) => resource === 'deployments'));
  await herd.idle();
  expect(await recording.kubeWrites()).toEqual([]);

  await db.edit({ enableConnectionPooler: false });
  expect(await get(resources.Deployment, 'both-pooler')).toBeUndefined();
  expect(await get(resources.Deployment, 'both-pooler-repl')).toBeDefined();
  await db.edit({ enableReplicaConnectionPooler: false });
  for (const resource of [resources.Deployment, resources.Service, resources.Secret])
    expect(
      await herd.kube.list(resource, { namespace: herd.namespace, labels: 'cluster-name=both,connection-pooler' }),
    ).toEqual([]);
});

test('the pods roll when the password changes, and only then', async () => {
  const db = await herd.postgresql('rolled', { enableConnectionPooler: true });
  await db.ready();
  const first = await templateOf('rolled-pooler');
  await db.edit({ users: { app: [] }, enableMasterPoolerNodePort: true });
  expect(await templateOf('rolled-pooler')).toEqual(first);

  await herd.putSecret(db.secretName('pooler'), { password: 'with "quotes"' });
  await expect.poll(() => templateOf('rolled-pooler')).not.toEqual(first);
  expect(await userList('rolled-pooler')).toBe('"pooler" "with ""quotes"""\n');
});

test('a deleted or edited Deployment is repaired, but a downscaler has its way', async () => {
  const db = await herd.postgresql(
    'drift',
    { enableConnectionPooler: true },
    { annotations: { 'downscaler/uptime': 'Mon-Fri' } },
  );
  await db.ready();
  const replicas = async () => (await get(resources.Deployment, 'drift-pooler'))?.spec.replicas;
  await herd.kubectl(['delete', 'deployment', 'drift-pooler']);
  await expect.poll(replicas).toBe(2);
  await herd.kubectl(['scale', 'deployment', 'drift-pooler', '--replicas=5']);
  await expect.poll(replicas).toBe(2);

  const downscaled = { metadata: { annotations: { 'downscaler/original-replicas': '2' } }, spec: { replicas: 0 } };
  await herd.kube.patch(resources.Deployment, { namespace: herd.namespace, name: 'drift-pooler' }, downscaled);
  await db.edit({ connectionPooler: { mode: 'session' } });
  expect(await replicas()).toBe(0);
});

test("a Service that only shares a pooler's name is not deleted", async () => {
  await herd.kubectl(['create', 'service', 'clusterip', 'named-pooler-repl', '--tcp=80']);
  await (await herd.postgresql('named', { enableConnectionPooler: true })).ready();
  expect(await get(resources.Service, 'named-pooler-repl')).toBeDefined();
});

test("a schema that would be SQL in PgBouncer's query is refused", async () => {
  const db = await herd.postgresql('schema', { connectionPooler: { schema: 'a; SELECT 1' } });
  await db.condition('PoolerReady', {
    reason: 'InvalidPooler',
    message: expect.stringContaining('connectionPooler.schema'),
  });
  await db.edit({ connectionPooler: { schema: 'fine' } });
});
