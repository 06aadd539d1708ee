import { spawn } from 'node:child_process';
import { gunzipSync, gzipSync } from 'node:zlib';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { keys } from '../../../shared/event-log/keys.ts';
import { eventually, useHerd } from '../../support/herd.ts';
import { callHttp, createPerson, onManifests } from '../../support/people.ts';
import { pgherdBin } from '../../support/pgherd.ts';

const herd = useHerd({ postgres: true, namespaces: ['other'], config: { inherited_annotations: 'environment' } });

let shop;
let editor;
let stranger;

/** As from a laptop: a kubeconfig, and no way to Redis. */
const envOf = (kubeconfig: string) => ({
  KUBECONFIG: kubeconfig,
  PGHERD_DASHBOARD_URL: herd.pgherd.url,
  REDIS_URL: undefined,
});
const cli = (line: string, kubeconfig = editor.kubeconfig) => herd.cli(line.split(' '), { env: envOf(kubeconfig) });
const recordsOf = (stdout: string) =>
  stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const fleet = async () => (await callHttp(`${herd.pgherd.url}/api/fleet`, { token: editor.token })).json;

beforeAll(async () => {
  editor = await createPerson(herd, 'editor', { [herd.namespace]: [onManifests('get', 'list', 'patch')] });
  stranger = await createPerson(herd, 'stranger', { [herd.namespaces.other]: [onManifests('get', 'list', 'patch')] });
  shop = await herd.external(
    'shop',
    { users: { app: [], report: [] }, usersWithSecretRotation: ['app'] },
    { labels: { tier: 'gold' } },
  );
  const unwell = await herd.external('unwell', { users: { other: [] }, server: { adminSecret: 'missing' } });
  await Promise.all([shop.ready(), unwell.condition('Stalled', { status: 'True' })]);
  await herd.idle();
});

describe('status', () => {
  test('lists failing clusters first, with the cause', async () => {
    const { code, stdout, stderr } = await cli('status');
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /^NAME +KIND +STATE +CAUSE\nunwell +ExternalPostgres +Failing +.*no Secret missing.*\nshop +ExternalPostgres +Ready\n$/,
    );
    expect(stderr).toBe('1 Failing, 1 Ready\n');
  });

  test('filters, prints data, and can give the state as its exit code', async () => {
    expect(JSON.parse((await cli('status -l tier=gold -o json')).stdout).items).toMatchObject([
      { cluster: { name: 'shop' } },
    ]);
    expect(parse((await cli('status --state Failing -o yaml')).stdout).items).toMatchObject([
      { reason: 'SecretMissing' },
    ]);
    expect((await cli('status --exit-code')).code).toBe(2);
    const one = await cli('status externalpostgres/shop --exit-code');
    expect(one.code).toBe(0);
    expect(one.stdout).toMatch(/app +app +\S.* in 90 d +app\.shop\.credentials/);
  });

  test('asks which kind is meant where a name is ambiguous', async () => {
    const twin = await herd.postgresql('shop', {}, { annotations: { 'acid.zalan.do/controller': 'another' } });
    onTestFinished(() => twin.delete());
    expect((await cli('status shop')).stderr).toContain('write postgresql/shop or externalpostgres/shop');
  });

  test('agrees with the dashboard, also on an invalid field that no running job reads', async () => {
    const idle = await herd.postgresql('idle');
    onTestFinished(() => idle.delete());
    await idle.ready();
    const verdicts = (items) =>
      items.map(({ cluster, state, reason, message }) => ({ cluster, state, reason, message }));
    const agree = (failing: number) =>
      eventually(async () => {
        const { counts, items } = await fleet();
        expect(counts).toMatchObject({ Failing: failing, Progressing: 0 });
        const listed = verdicts(JSON.parse((await cli('status -o json')).stdout).items);
        expect(listed).toEqual(expect.arrayContaining(verdicts(items)));
      });
    await idle.patch({ spec: { maintenanceWindows: ['Mon:05:00-01:00'] } });
    await agree(2);
    await idle.patch({ spec: { maintenanceWindows: null } });
    await agree(1);
  });
});

describe('actions', () => {
  test('pause holds an edit back until resume', async () => {
    expect((await cli('pause shop')).stdout).toBe('externalpostgres/shop: paused\n');
    expect((await cli('pause shop')).stdout).toContain('was already paused');
    await shop.patch({ spec: { users: { late: [] } } });
    await shop.condition('Ready', { reason: 'Paused' });
    await herd.idle();
    expect(await shop.secret('late')).toBeUndefined();
    expect((await fleet()).counts.Paused).toBe(1);
    expect(await cli('rotate shop --user app')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('resume it first'),
    });

    expect((await cli('resume shop')).code).toBe(0);
    await shop.ready();
    expect(await herd.postgres.canLogIn(await shop.credential('late'))).toBe(true);
  });

  test('reconcile repairs what no event tells of', async () => {
    const credential = await shop.credential('report');
    await herd.postgres.sql("ALTER ROLE report PASSWORD 'changed by hand'");
    expect((await cli('reconcile shop')).code).toBe(0);
    await eventually(() => herd.postgres.canLogIn(credential));
  });

  test('rotate returns once the new credential is published, and --revoke ends the older ones', async () => {
    const first = await shop.credential('app');
    const { code, stdout } = await cli('rotate shop --user app');
    const second = await shop.credential('app');
    expect({ code, stdout }).toEqual({
      code: 0,
      stdout: expect.stringContaining(`new password for ${second.username}`),
    });
    expect(second.password).not.toBe(first.password);
    expect(await herd.postgres.canLogIn(second)).toBe(true);
    expect(await herd.postgres.canLogIn(first)).toBe(true);

    expect(JSON.parse((await cli('rotate shop --user app --revoke -o json')).stdout)).toMatchObject({
      revoke: true,
      requestedBy: editor.user,
    });
    expect(await herd.postgres.canLogIn(first)).toBe(false);
    expect(await herd.postgres.canLogIn(second)).toBe(false);
    expect(await herd.postgres.canLogIn(await shop.credential('app'))).toBe(true);
  });

  test.each([
    ['rotate shop --user ap', /no user "ap"; it lists .*app/],
    ['rotate shop', /required option '-u, --user/],
    ['rotate shop --user app --timeout soon', /Write a duration/],
    ['switchover shop', /does not run this server/],
    ['pause nothing', /there is no cluster nothing/],
    ['status --context nowhere', /no context "nowhere"/],
    ['status shop -A', /use -n in place of -A/],
    ['history --since yesterday', /Write a duration/],
    ['history --dashboard http://pgherd.invalid', /unencrypted/],
  ])('%s is refused with the reason', async (line, reason) => {
    expect(await cli(line)).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(reason) });
  });

  test.each([
    'status',
    'status shop',
    'history',
    'history shop',
    'pause shop',
    'resume shop',
    'reconcile shop',
    'switchover shop',
    'rotate shop --user app',
  ])('%s is refused to somebody from another namespace', async (line) => {
    const result = await cli(`${line} -n ${herd.namespace}`, stranger.kubeconfig);
    expect(result).toMatchObject({ code: 1, stdout: '', stderr: expect.stringMatching(/forbidden|may not/) });
  });

  test.each([
    ['status -A', 1],
    ['history -A', 0],
    ['replay', 1],
    [`plan -n ${herd.namespace}`, 2],
  ])('%s shows nothing of ours to somebody from another namespace', async (line, code) => {
    const result = await cli(line, stranger.kubeconfig);
    expect(result).toMatchObject({ code });
    expect(result.stdout + result.stderr).not.toMatch(/shop|unwell/);
  });
});

describe('history', () => {
  test('links a change to its jobs and their effects', async () => {
    await herd.idle();
    const since = new Date().toISOString();
    await shop.annotate({ environment: 'staging' });
    await eventually(async () => (await shop.secret('app')).metadata.annotations.environment === 'staging');
    await herd.idle();
    const [change, ...jobs] = recordsOf((await cli(`history shop --since ${since} -o json`)).stdout);
    expect(change).toMatchObject({
      summary: 'annotation `environment` changed',
      actor: 'test',
      paths: ['annotations.environment'],
    });
    expect(jobs.find(({ job }) => job.kind === 'secret-sync')).toMatchObject({
      summary: expect.stringMatching(/^\d Secrets updated$/),
      job: { cause: change.id },
    });
    expect((await cli('history shop --since 1h')).stdout).toMatch(/Z {4}secret-sync: \d Secrets updated \(\d+ m?s\)/);
  });

  test('names who asked, and does not blame them for a later request by another', async () => {
    await cli('reconcile shop');
    await herd.idle();
    // Kubernetes notes the time of a write in whole seconds.
    const second = new Date().getSeconds();
    await eventually(() => new Date().getSeconds() !== second);
    await shop.annotate({ 'pgherd.io/reconcile': 'by-hand' });
    await eventually(async () => {
      const requests = recordsOf((await cli('history shop -o json')).stdout).filter(
        ({ type }) => type === 'ReconcileRequested',
      );
      expect(requests.slice(-2).map(({ actor }) => actor)).toEqual([editor.user, 'test']);
    });
  });

  test('--tail gives the last records', async () => {
    await herd.idle();
    const all = recordsOf((await cli('history shop -o json')).stdout);
    expect(recordsOf((await cli('history shop --tail 3 -o json')).stdout)).toEqual(all.slice(-3));
    expect(recordsOf((await cli('history shop --tail 99999 -o json')).stdout)).toEqual(all);
  });

  test('--follow prints new records, across a restart of the dashboard', async () => {
    const dashboard = await herd.start(['dashboard']);
    const args = [pgherdBin, 'history', 'shop', '--tail', '1', '--follow', '--dashboard', dashboard.url];
    const child = spawn(process.execPath, args, { env: envOf(editor.kubeconfig) });
    onTestFinished(async () => {
      child.kill();
      await dashboard.kill();
    });
    let printed = '';
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (printed += text));
    await expect.poll(() => printed).not.toBe('');
    await dashboard.kill();
    await shop.annotate({ note: 'meanwhile' });
    await expect.poll(() => printed).toContain('trying again');
    await dashboard.start();
    await expect.poll(() => printed).toContain('annotation `note` changed');
  });

  test('says where it looked for the dashboard', async () => {
    const { code, stderr } = await herd.cli(['history']);
    expect({ code, stderr }).toEqual({
      code: 1,
      stderr: expect.stringContaining(`no dashboard runs in the namespace ${herd.operatorNamespace}`),
    });
  });
});

test('replay corrects a projection that disagrees with the log', async () => {
  const replay = async () => JSON.parse((await cli('replay -o json', herd.api.kubeconfig)).stdout);
  await herd.idle();
  expect(await replay()).toMatchObject({ clusters: 2, corrected: [] });
  await herd.idle();

  // A running dispatcher could save a sound snapshot over this one.
  await herd.pgherd.stop();
  const snapshot = JSON.parse(gunzipSync(await herd.redis.getBuffer(keys.latestSnapshot)).toString());
  snapshot.clusters = snapshot.clusters.filter(({ ref }) => ref.name !== 'shop');
  await herd.redis.set(keys.latestSnapshot, gzipSync(JSON.stringify(snapshot)));
  await herd.pgherd.start();
  expect((await replay()).corrected).toEqual([`${herd.namespace}/shop`]);
  expect((await fleet()).total).toBe(2);
  expect((await cli('replay')).stderr).toContain('may not patch');
});
