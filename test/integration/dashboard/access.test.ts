import { beforeAll, describe, expect, test } from 'vitest';
import { eventually, useHerd } from '../../support/herd.ts';
import { callHttp, createPerson, onManifests } from '../../support/people.ts';

const secretValue = 'hunter2-in-a-variable';
const herd = useHerd({
  namespaces: ['other'],
  services: ['watcher', 'dispatcher', 'worker'],
  config: { logical_backup_s3_secret_access_key: secretValue },
});

const reviews = {
  apiGroups: ['authentication.k8s.io', 'authorization.k8s.io'],
  resources: ['tokenreviews', 'subjectaccessreviews'],
  verbs: ['create'],
};
const readConfig = { apiGroups: [''], resources: ['configmaps'], verbs: ['get'] };

let reader;
let editor;
let stranger;
let ours;

beforeAll(async () => {
  const read = onManifests('get', 'list');
  reader = await createPerson(herd, 'reader', { [herd.namespace]: [read] });
  editor = await createPerson(herd, 'editor', { [herd.namespace]: [onManifests('get', 'list', 'patch')] });
  stranger = await createPerson(herd, 'stranger', { [herd.namespaces.other]: [read] });
  const spec = { users: { app: [] }, databases: { shop: 'app' }, env: [{ name: 'KEY', value: secretValue }] };
  ours = await herd.postgresql('ours', spec);
  const theirs = await herd.postgresql('theirs', { teamId: 'other' }, { namespace: herd.namespaces.other });
  await Promise.all([ours.ready(), theirs.ready()]);
});

const clusterPath = () => `/api/clusters/postgresql/${herd.namespace}/ours`;

describe.each(['cluster-wide', 'namespaced'])('a dashboard with only its %s rights', (mode) => {
  let url: string;
  const call = (path, options?) => callHttp(url + path, options);

  beforeAll(async () => {
    const read = onManifests('get', 'list');
    const grants =
      mode === 'cluster-wide'
        ? { '*': [reviews, read] }
        : Object.fromEntries(herd.watchedNamespaces.map((name) => [name, [read]]));
    const { kubeconfig } = await createPerson(herd, `dashboard-${mode}`, {
      ...grants,
      [herd.operatorNamespace]: [readConfig],
    });
    ({ url } = await herd.start(['dashboard'], {
      env: { KUBECONFIG: kubeconfig, PGHERD_DASHBOARD_HOSTS: 'Herd.example.com' },
    }));
  });

  test('gives no data without a valid token', async () => {
    const paths = [
      '/api/session',
      '/api/fleet',
      '/api/rotations',
      '/api/history',
      '/api/queues',
      clusterPath(),
      '/queues/',
      '/queues/api/queues',
    ];
    for (const path of paths) {
      expect((await call(path)).status, path).toBe(401);
      expect((await call(path, { token: 'not-a-token' })).status, path).toBe(401);
    }
    expect((await call('/api/replay', { method: 'POST' })).status).toBe(401);
    expect((await call(`${clusterPath()}/actions`, { body: { action: 'pause' } })).status).toBe(401);
  });

  test('shows a reader only the namespaces that RBAC allows', async () => {
    const { token } = reader;
    const { json: fleet } = await call('/api/fleet', { token });
    expect(fleet).toMatchObject({ total: 1, counts: { Ready: 1 }, namespaces: [herd.namespace] });
    const { json: history } = await call('/api/history', { token });
    expect([...new Set(history.records.map(({ cluster }) => cluster?.name))]).toEqual(['ours']);
    expect((await call(clusterPath(), { token })).json).toMatchObject({ state: 'Ready', mayAct: false });
    expect((await call('/api/fleet', { token: herd.api.token })).json.total).toBe(2);
  });

  test('refuses a reader from another namespace', async () => {
    const { token } = stranger;
    for (const path of [
      clusterPath(),
      `/api/history?namespace=${herd.namespace}`,
      `/api/history?namespace=${herd.namespace}&name=ours`,
    ]) {
      expect((await call(path, { token })).status, path).toBe(403);
    }
    expect((await call(`/api/fleet?namespace=${herd.namespace}`, { token })).json.total).toBe(0);
    expect((await call(`${clusterPath()}/actions`, { token, body: { action: 'pause' } })).status).toBe(403);
  });

  test('keeps the queues and the replay for those with cluster-wide rights', async () => {
    for (const path of ['/api/queues', '/queues/', '/queues/api/queues']) {
      expect((await call(path, { token: editor.token })).status, path).toBe(403);
      expect((await call(path, { token: herd.api.token })).status, path).toBe(200);
    }
    expect((await call('/api/replay', { method: 'POST', token: editor.token })).status).toBe(403);
  });

  test('acts only for an editor, in the name of that editor', async () => {
    const body = { action: 'reconcile' };
    expect((await call(`${clusterPath()}/actions`, { token: reader.token, body })).status).toBe(403);
    const { status, json } = await call(`${clusterPath()}/actions`, { token: editor.token, body });
    expect(status).toBe(202);
    expect((await ours.get()).metadata.annotations['pgherd.io/reconcile']).toBe(json.value);
    await eventually(async () => {
      const { records } = (await call('/api/history', { token: reader.token })).json;
      const requests = records.filter(({ type, time }) => type === 'ReconcileRequested' && time >= json.value);
      expect(requests).toMatchObject([{ actor: editor.user }]);
    });
  });

  test("serves Zalando's API on loopback, with nothing secret in it", async () => {
    await herd.idle();
    const cluster = `/clusters/${herd.namespace}/ours`;
    expect((await call('/readyz/')).json).toBe('OK');
    expect((await call('/clusters/')).json).toEqual({ acid: ['ours'], other: ['theirs'] });
    expect((await call('/clusters/acid/')).json).toEqual(['ours']);
    expect((await call('/databases/')).json).toEqual({ ours: ['shop'] });
    expect((await call('/status/')).json).toMatchObject({ Clusters: 2, WorkerQueueSize: { 0: 0 } });
    expect((await call('/workers/all/status/')).json).toEqual({ 0: 'idle' });
    expect((await call('/workers/all/queue/')).json).toEqual({ 0: { Keys: [], List: [] } });
    expect((await call(`${cluster}/`)).json).toMatchObject({
      Team: 'acid',
      Status: { PostgresClusterStatus: 'Running' },
    });
    expect((await call(`${cluster}/logs/`)).json[0]).toMatchObject({ Level: 'info', Message: 'manifest found' });
    expect((await call(`${cluster}/history/`)).json[0].Diff).toEqual(['annotations.pgherd.io/reconcile']);
    expect(await call('/clusters/nobody/')).toMatchObject({
      status: 500,
      json: { error: expect.stringContaining('nobody') },
    });
    expect((await call('/debug/pprof/')).status).toBe(404);

    const { password } = await ours.credential('app');
    for (const path of [
      '/config',
      cluster,
      '/workers/0/logs',
      clusterPath(),
      '/api/history',
      '/api/fleet',
      '/queues/api/queues',
      '/metrics',
    ]) {
      const { status, text } = await call(path, { token: herd.api.token });
      expect(status, path).toBe(200);
      expect(text, path).not.toContain(secretValue);
      expect(text, path).not.toContain(password);
    }
  });

  test("asks others for cluster-wide rights before it serves Zalando's API", async () => {
    for (const headers of [{ 'x-forwarded-for': '192.0.2.1' }, { host: 'pgherd-dashboard.pgherd.svc' }]) {
      expect((await call('/clusters/', { headers })).status).toBe(401);
      expect((await call('/clusters/', { headers, token: reader.token })).status).toBe(403);
      expect((await call('/clusters/', { headers, token: herd.api.token })).status).toBe(200);
    }
  });

  test('refuses a foreign host name and requests from other sites', async () => {
    const { token } = editor;
    expect((await call('/clusters/', { headers: { host: 'rebound.example.org' } })).json.error).toContain(
      'PGHERD_DASHBOARD_HOSTS',
    );
    expect((await call('/api/fleet', { token, headers: { host: 'herd.example.com' } })).status).toBe(200);
    for (const headers of [{ origin: 'http://localhost:1' }, { 'sec-fetch-site': 'same-site' }]) {
      expect((await call(`${clusterPath()}/actions`, { token, headers, body: { action: 'pause' } })).status).toBe(403);
    }
    expect((await ours.get()).metadata.annotations).not.toHaveProperty(['pgherd.io/paused']);
  });

  test('keeps a session whose token is neither in the cookie nor in Redis, until it is closed', async () => {
    const { headers } = await call('/api/session', { body: { token: `Bearer ${reader.token}\n` } });
    expect(headers['set-cookie']).toMatch(/HttpOnly; SameSite=Strict/);
    const [cookie] = String(headers['set-cookie']).split(';');
    expect((await call('/api/session', { headers: { cookie } })).json).toEqual({
      user: reader.user,
      clusterWide: false,
    });
    const stored = await herd.redis.mget(await herd.redis.keys('pgherd:session:*'));
    expect(cookie + stored.join()).not.toContain(reader.token);
    await call('/api/session', { method: 'DELETE', headers: { cookie } });
    expect((await call('/api/session', { headers: { cookie } })).status).toBe(401);
  });

  test('names what is wrong with a request', async () => {
    const { token } = editor;
    expect(await call('/api/fleet?limit=5000', { token })).toMatchObject({
      status: 400,
      json: { error: expect.stringMatching(/^limit/) },
    });
    expect((await call(`${clusterPath()}/actions`, { token, body: { action: 'drop' } })).status).toBe(400);
    expect((await call(`${clusterPath()}/actions`, { token, body: { action: 'x'.repeat(40_000) } })).status).toBe(413);
    expect((await call(`${clusterPath()}x`, { token })).status).toBe(404);
  });
});
