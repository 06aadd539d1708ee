import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { Snapshot } from '../../../services/cli/plan/snapshot.ts';
import { reservePort } from '../../../services/sandbox/ports.ts';
import { execInPod } from '../../../shared/kube/exec.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { Server } from '../../../shared/postgres/server.ts';
import { useHerd } from '../../support/herd.ts';
import { followHistory } from '../../support/history.ts';
import { createPerson } from '../../support/people.ts';
import { runPlan } from '../../support/plan.ts';
import type { TestCluster } from '../../support/test-cluster.ts';
import { config, inherit, inherited, spec } from '../takeover/inheritance.ts';

const lines = ({ changes }) =>
  changes.filter(({ action }) => action !== 'mark').map(({ action, kind, name }) => `${action} ${kind} ${name}`);
const documents = (...objects: object[]) => ({ input: objects.map((object) => stringify(object)).join('---\n') });

describe('on an outside server', () => {
  const herd = useHerd({ postgres: true });
  let shop: TestCluster;
  const manifest = (name: string, fields: object, server = {}) => ({
    apiVersion: 'pgherd.io/v1alpha1',
    kind: 'ExternalPostgres',
    metadata: { name },
    spec: {
      server: {
        host: '127.0.0.1',
        port: herd.postgres.port,
        sslMode: 'disable',
        adminSecret: `${name}-admin`,
        ...server,
      },
      ...fields,
    },
  });

  beforeAll(async () => {
    shop = await herd.external('shop', { users: { app: [], old: [] }, databases: { shop: 'app' } });
    await shop.ready();
    await herd.idle();
  });

  test('a converged cluster has an empty plan', async () => {
    const { code, stdout } = await herd.cli(['plan', '-n', herd.namespace]);
    expect(stdout).toContain('0 of 1 cluster would change.\nNo pod would restart.\n');
    expect(code).toBe(0);
  });

  test('the plan for an edit writes nothing, shows no secret, and is what pgherd then does', async () => {
    const edit = {
      users: { app: ['createdb'], report: [] },
      databases: { shop: 'app' },
      preparedDatabases: { sales: { defaultUsers: true } },
    };
    const recording = herd.record();
    const plan = await runPlan(herd, ['-f', '-'], documents(manifest('shop', edit)));
    expect([await recording.kubeWrites(), recording.sqlWrites()]).toEqual([[], []]);
    expect(plan).toMatchObject({ code: 1, clusters: [{ restarts: false, problems: [], waits: [], unchecked: [] }] });
    const details = plan.clusters[0].changes.map(({ detail }) => detail);
    expect(details).toEqual(
      expect.arrayContaining(['ALTER ROLE "app" CREATEDB', `ALTER ROLE "report" PASSWORD '...'`]),
    );
    const { password } = await shop.credential('app');
    for (const secret of [password, herd.postgres.superuser.password, 'SCRAM-SHA-256$'])
      expect(JSON.stringify(plan)).not.toContain(secret);

    const history = await followHistory(herd.redis);
    await shop.edit({ ...edit, users: { ...edit.users, old: null } });
    await herd.idle();
    const effects = (await history.jobs()).flatMap((event) => event.effects ?? []);
    // The Secret in which new passwords are staged comes and goes.
    const done = lines({ changes: effects }).filter((line) => !line.includes('pending'));
    expect(new Set(lines(plan.clusters[0]))).toEqual(new Set(done));
    expect((await runPlan(herd)).code).toBe(0);
  });

  test('a new manifest is planned with the Secret beside it, and a server out of reach is named as unchecked', async () => {
    const admin = (name: string) => ({
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: `${name}-admin` },
      stringData: herd.postgres.superuser,
    });
    const users = { users: { writer: [] } };
    const far = manifest('far', users, { port: await reservePort() });
    const plan = await runPlan(herd, ['-f', '-'], documents(manifest('blog', users), admin('blog'), far, admin('far')));
    expect(plan).toMatchObject({ code: 2, summary: { clusters: 2, changed: 2, stalling: 0, incomplete: 1 } });
    expect(plan.clusters[0].isNew).toBe(true);
    expect(lines(plan.clusters[0])).toEqual(expect.arrayContaining(['create Role writer', 'create Service blog']));
    expect(plan.clusters[1].unchecked).toEqual([{ what: 'SQL', why: expect.stringContaining('ECONNREFUSED') }]);
  });

  test('--objects-only sends no SQL, says so, and does not count that as trouble', async () => {
    const recording = herd.record();
    const { code, stdout } = await herd.cli(['plan', '-n', herd.namespace, '--objects-only']);
    expect(stdout).toContain('Not checked in 1 cluster: roles, databases and passwords.');
    expect([code, recording.sqlStatements()]).toEqual([0, []]);
  });

  test('a job that tried to write would be refused by the client and by PostgreSQL', async () => {
    const kube = new Snapshot(herd.kube.kubeConfig);
    await expect(kube.delete(shop.resource, shop)).rejects.toThrow('read-only');
    const exec = { namespace: herd.namespace, pod: 'none', container: 'none', command: ['true'] };
    await expect(execInPod(kube, exec)).rejects.toThrow('read-only');
    const { host, port, superuser } = herd.postgres;
    const server = new Server({ host, address: host, port, sslMode: 'disable' }, superuser, 'postgres').readOnly();
    const write = server.withSession('postgres', (session) => session.execute(['CREATE ROLE intruder']));
    await expect(write).rejects.toThrow('read-only');
  });
});

describe('on clusters with pods', () => {
  const herd = useHerd({ services: false, config });
  const manifest = (name: string, fields: object, metadata = {}) => ({
    apiVersion: 'acid.zalan.do/v1',
    kind: 'postgresql',
    metadata: { name, annotations: inherited, ...metadata },
    spec: { teamId: 'acid', volume: { size: '1Gi' }, postgresql: { version: '17' }, ...spec, ...fields },
  });
  const disruptions = ({ changes }) =>
    changes.filter(({ disruptive }) => disruptive).map(({ action, name, detail }) => `${action} ${name} ${detail}`);
  const names = Array.from({ length: 10 }, (_, index) => `db${index}`);

  beforeAll(() => Promise.all(names.map((name) => inherit(herd, name))));

  test('it says which edits restart pods, and why, without their values', async () => {
    await herd.putSecret('postgres.db4.credentials.postgresql.acid.zalan.do', { nextRotation: '2020-01-01T00:00:00Z' });
    const edits = documents(
      manifest('db0', { env: [{ name: 'ZONE', value: 'top-secret' }], dockerImage: 'spilo:18' }),
      manifest('db1', { podAnnotations: { a: 'b' }, volume: { size: '2Gi' } }),
      manifest('db2', { numberOfInstances: 0 }),
      manifest('db3', { dockerImage: 'spilo:18' }, { annotations: { 'pgherd.io/paused': 'true' } }),
      manifest('db4', { usersWithInPlaceSecretRotation: ['postgres'] }),
    );
    const plan = await runPlan(herd, ['-f', '-'], edits);
    expect(plan.clusters.map(disruptions)).toEqual([
      ['restart db0-0 because the image and the environment (ZONE) changed'],
      [],
      ['stop db2-0 to scale down to 0'],
      [],
      ['restart db4 because the password of postgres is due for rotation'],
    ]);
    expect(plan.clusters[3].waits).toEqual([expect.stringContaining('paused')]);
    expect(JSON.stringify(plan)).not.toContain('top-secret');
  });

  test('an edited configuration reaches every cluster, and many clusters are read in bulk', async () => {
    const recording = herd.record();
    const plan = await runPlan(
      herd,
      ['-f', '-'],
      documents({ configGeneral: { docker_image: 'spilo:18' }, configTarget: 'ConfigMap' }),
    );
    expect(plan.summary).toMatchObject({ clusters: 10, restarting: 10 });
    // The chart's own values, which Helm lays under a file's, bring default resources.
    expect(disruptions(plan.clusters[0])).toEqual([expect.stringMatching(/the image, .*and the resources changed/)]);
    const gets = (await recording.kubeRequests()).filter(({ verb, status }) => verb === 'get' && status === 200);
    expect(gets).toEqual([]);
  });

  test('read in bulk or alone, a cluster has the same plan', async () => {
    const [all, one] = await Promise.all([runPlan(herd), runPlan(herd, ['db7'])]);
    expect(lines(all.clusters[7]).sort()).toEqual(lines(one.clusters[0]).sort());
    expect(all.clusters[7].changes).toHaveLength(one.clusters[0].changes.length);
  });

  test('for someone who may read objects but not reach pods, it says what it could not check, and plans the rest', async () => {
    const key = { namespace: herd.namespace, name: 'db9-0' };
    await herd.kube.patch(resources.Pod, key, { metadata: { labels: { 'spilo-role': 'master' } } });
    const containerStatuses = [{ name: 'postgres', state: { running: {} } }];
    const setStatus = (status) => herd.kube.patch(resources.Pod, key, { status }, { subresource: 'status' });
    await setStatus({ podIP: '127.0.0.1', containerStatuses });
    // A later test starts pgherd, which would call whatever listens at that address.
    onTestFinished(() => setStatus({ podIP: null, podIPs: null }));
    const readable = (...resources: string[]) => [{ apiGroups: ['*'], resources, verbs: ['get', 'list'] }];
    const kinds =
      'postgresqls statefulsets poddisruptionbudgets pods persistentvolumeclaims configmaps secrets services';
    const { kubeconfig } = await createPerson(herd, 'reader', {
      [herd.namespace]: readable(...kinds.split(' '), 'serviceaccounts', 'rolebindings'),
      [herd.operatorNamespace]: readable('configmaps'),
    });
    const edit = { ...documents(manifest('db9', { dockerImage: 'spilo:18' })), env: { KUBECONFIG: kubeconfig } };
    const { code, stdout } = await herd.cli(['plan', '-n', herd.namespace, '-f', '-'], edit);
    expect(stdout).toMatch(/not checked: roles, databases and passwords \(through pods\/portforward: .*403/);
    expect(stdout).toMatch(/not checked: PostgreSQL settings .*\(pods\/proxy to db9-0 failed: .*forbidden/);
    expect(stdout).toContain('! restart Pod db9-0: because the image changed');
    expect(stdout).not.toMatch(/stalls|waits/);
    expect(code).toBe(2);
  });

  test('a pooler restarts for its template, and not for its number of pods', async () => {
    const connectionPooler = { numberOfInstances: 1, maxDBConnections: 20, resources: { limits: { cpu: '0.5' } } };
    const pooled = await herd.postgresql('pooled', { connectionPooler });
    const pgherd = await herd.start(['watcher', 'dispatcher', 'worker']);
    await pooled.ready();
    await pgherd.kill();
    const planFor = async (edit: object) => {
      const live = await pooled.get();
      const edited = { ...live, spec: { ...live.spec, connectionPooler: { ...connectionPooler, ...edit } } };
      return disruptions((await runPlan(herd, ['-f', '-'], documents(edited))).clusters[0]);
    };
    expect(await Promise.all([{ numberOfInstances: 2, maxDBConnections: 40 }, { resources: {} }].map(planFor))).toEqual(
      [[], ['restart pooled-pooler because its template changed']],
    );
  });

  test.each([
    [
      'a mistake in a file',
      () => [manifest('db0', { numberOfInstances: 'two' })],
      /edit\.yaml:\d+:3: error: spec\.numberOfInstances/,
    ],
    ['one cluster twice', () => [manifest('db0', {}), manifest('db0', {})], /describe .*db0.* twice/],
    ['another namespace than -n', () => [manifest('db0', {}, { namespace: 'other' })], /namespace other, but -n says/],
    ['two configurations', () => [{ configGeneral: {} }, { configGeneral: {} }], /is a second configuration/],
    ['nothing of ours', () => [{ apiVersion: 'v1', kind: 'Service' }], /neither a manifest nor a configuration/],
  ])('%s is an error, with exit code 2', async (_, objects, message) => {
    const file = join(herd.dir, 'edit.yaml');
    writeFileSync(file, documents(...objects()).input);
    const result = await herd.cli(['plan', '-n', herd.namespace, '-f', file]);
    expect(result).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(message) });
  });

  test('so are an unknown cluster and an unknown option', async () => {
    const results = await Promise.all([herd.cli(['plan', 'nobody']), herd.cli(['plan', '--apply'])]);
    expect(results.map(({ code }) => code)).toEqual([2, 2]);
  });
});
