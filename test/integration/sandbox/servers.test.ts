import { readFileSync } from 'node:fs';
import pg from 'pg';
import { expect, test } from 'vitest';
import { KubeClient } from '../../../shared/kube/client.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { eventually, useHerd } from '../../support/herd.ts';

const herd = useHerd({ postgres: true, services: false, ownKubernetes: { crds: false } });

function connectAsPgherd(options = {}) {
  const { host, port, user, password } = herd.postgres;
  return new pg.Client({ host, port, user, password, ...options }).connect();
}

test('PostgreSQL enforces passwords', async () => {
  const admin = await herd.postgres.createAdmin();
  expect(await herd.postgres.canLogIn(admin)).toBe(true);
  expect(await herd.postgres.canLogIn({ ...admin, password: 'wrong' })).toBe(false);
  expect(await herd.postgres.canLogIn({ username: 'postgres', password: 'wrong' })).toBe(false);
});

test('PostgreSQL has a certificate that verifies', async () => {
  const client = await connectAsPgherd({ ssl: { ca: readFileSync(herd.postgres.caFile) } });
  const { rows } = await client.query('SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()');
  await client.end();
  expect(rows).toEqual([{ ssl: true }]);
});

test('a ServiceAccount token authenticates, and RBAC gives it nothing', async () => {
  await herd.kubectl(['create', 'serviceaccount', 'guest']);
  const token = (await herd.kubectl(['create', 'token', 'guest'])).trim();
  await expect(herd.kubectl(['--token', token, 'get', 'secrets'])).rejects.toThrow(/guest" cannot list/);
});

test('the servers come back from a crash with their ports and data', async () => {
  await herd.putSecret('kept', { key: 'value' });
  await herd.postgres.sql('CREATE TABLE kept AS SELECT 1 AS one');
  await herd.redis.set('kept', 'value');

  const servers = [herd.kubernetes.etcd, herd.kubernetes.apiServer, herd.redisServer, herd.postgres];
  await Promise.all(servers.map((server) => server.kill()));
  await expect(herd.postgres.sql('SELECT 1')).rejects.toThrow(/ECONNREFUSED/);
  for (const server of servers) await server.start();

  expect(await herd.kube.get(resources.Secret, { namespace: herd.namespace, name: 'kept' })).toBeDefined();
  expect(await herd.postgres.sql('TABLE kept')).toEqual([{ one: 1 }]);
  expect(await herd.redis.get('kept')).toBe('value');
});

// Many tests assert that there were no writes, which means something only if writes are seen.
test("a recording holds pgherd's writes and not the test's", async () => {
  const recording = herd.record();
  await herd.putSecret('by-test', {});
  await herd.postgres.sql('CREATE ROLE by_test');

  const kube = new KubeClient(herd.kube.kubeConfig);
  await kube.list(resources.Secret, { namespace: herd.namespace });
  await kube.create(resources.Secret, { metadata: { namespace: herd.namespace, name: 'by-pgherd' } });
  await kube.close();
  const client = await connectAsPgherd();
  await client.query('SELECT 1');
  await client.query('BEGIN;\nCREATE ROLE by_pgherd; COMMIT');
  await client.end();

  await eventually(async () => {
    expect(await recording.kubeWrites()).toMatchObject([{ verb: 'create', resource: 'secrets', name: 'by-pgherd' }]);
  });
  expect(recording.sqlWrites()).toEqual([expect.stringContaining('CREATE ROLE by_pgherd')]);
});
