import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { installPrograms } from '../../../services/sandbox/programs.ts';
import { eventually, useHerd } from '../../support/herd.ts';
import { createPerson, onManifests } from '../../support/people.ts';

const herd = useHerd({ postgres: true, services: ['watcher'] });

const rulesFile = 'deploy/alerts/rules.yaml';
const alerts = parse(readFileSync(rulesFile, 'utf8')).groups.flatMap(({ rules }) => rules);
const grafana = JSON.parse(readFileSync('deploy/grafana/pgherd.json', 'utf8'));
const grafanaQueries = grafana.panels.flatMap(({ targets }) => targets.map(({ expr }) => expr));

let dispatcher;
let worker;
let shop;

const scrape = async ({ url }) => (await fetch(`${url}/metrics`)).text();
const scrapeAll = async () => (await Promise.all([herd.pgherd, dispatcher, worker].map(scrape))).join('\n');

async function sample(service, series: string) {
  const line = (await scrape(service)).split('\n').find((candidate) => candidate.startsWith(`${series} `));
  return line === undefined ? undefined : Number(line.slice(series.length));
}

beforeAll(async () => {
  dispatcher = await herd.start(['dispatcher']);
  shop = await herd.external('shop', { users: { app: [] }, usersWithSecretRotation: ['app'] });
  await herd.external('unwell', { users: { other: [] }, server: { adminSecret: 'missing' } });
});

test('the dispatcher shows work that no worker takes', async () => {
  await expect.poll(() => sample(dispatcher, 'pgherd_queue_jobs{queue="user-init",state="waiting"}')).toBe(2);
  await expect.poll(() => sample(dispatcher, 'pgherd_queue_oldest_seconds{queue="user-init"}')).toBeGreaterThan(0);
  expect(await sample(dispatcher, 'pgherd_clusters{state="Progressing"}')).toBe(2);
  expect(await sample(herd.pgherd, 'pgherd_events_total{type="ClusterAdded"}')).toBe(2);
  expect(await sample(herd.pgherd, 'pgherd_watcher_leader')).toBe(1);
});

test('a worker counts its jobs and calls, and the fleet follows', async () => {
  worker = await herd.start(['worker']);
  await herd.kubectl(['wait', '--for=condition=Ready', 'externalpostgres/shop', '--timeout=60s']);
  await expect.poll(() => sample(dispatcher, 'pgherd_clusters{state="Failing"}')).toBe(1);
  expect(await sample(dispatcher, 'pgherd_clusters{state="Ready"}')).toBe(1);
  for (const series of [
    'pgherd_jobs_total{queue="user-init",outcome="done"}',
    'pgherd_jobs_total{queue="user-init",outcome="stalled"}',
    'pgherd_event_to_done_seconds_count{queue="user-init"}',
    'pgherd_sql_calls_total{result="ok"}',
    'pgherd_kubernetes_requests_total{method="GET",code="200"}',
  ]) {
    expect(await sample(worker, series), series).toBeGreaterThan(0);
  }
});

test('no label names a cluster, a namespace or a user', async () => {
  expect(await scrapeAll()).not.toMatch(new RegExp(`shop|unwell|"app"|${herd.namespace}`));
});

test('a rejected configuration shows until it is fixed', async () => {
  await herd.configure({ password_rotation_interval: 'often' });
  await expect.poll(() => sample(dispatcher, 'pgherd_config_rejected')).toBe(1);
  await herd.configure({ password_rotation_interval: null });
  await expect.poll(() => sample(dispatcher, 'pgherd_config_rejected')).toBe(0);
});

test('a rotation that cannot run counts as overdue', async () => {
  expect(await sample(dispatcher, 'pgherd_rotations_overdue')).toBe(0);
  await herd.postgres.stop();
  await herd.putSecret(shop.secretName('app'), { nextRotation: '2020-01-01T00:00:00Z' });
  await expect.poll(() => sample(dispatcher, 'pgherd_rotations_overdue')).toBe(1);
  await herd.postgres.start();
  await expect.poll(() => sample(dispatcher, 'pgherd_rotations_overdue')).toBe(0);
});

test('the alerts, the Grafana dashboard and the docs know the metrics that exist', async () => {
  const text = await scrapeAll();
  const queries = [...alerts.map(({ expr }) => expr), ...grafanaQueries].join(' ');
  for (const name of queries.match(/\b(pgherd|process)_\w+/g)) expect(text).toMatch(new RegExp(`^${name}[ {]`, 'm'));
  const page = readFileSync('docs/monitoring.md', 'utf8');
  for (const [, name] of text.matchAll(/^# TYPE (\w+)/gm)) expect(page).toContain(`\`${name}\``);
  const runbook = readFileSync('docs/runbook.md', 'utf8');
  for (const { alert, annotations } of alerts) {
    expect(runbook).toContain(`\n## ${alert}\n`);
    expect(annotations.runbook).toBe(`docs/runbook.md#${alert.toLowerCase()}`);
  }
});

// conda-forge has no Prometheus for other platforms.
describe.runIf(process.platform === 'linux' && process.arch === 'x64')('promtool', () => {
  let promtool: (args: string[], input?: string) => string;
  beforeAll(async () => {
    const bin = await installPrograms({ env: process.env, packages: ['prometheus=2.34.0'] });
    promtool = (args, input) => execFileSync(join(bin, 'promtool'), args, { input, encoding: 'utf8' });
  });

  test('finds no fault in what each service exposes', async () => {
    for (const service of [herd.pgherd, dispatcher, worker])
      expect(promtool(['check', 'metrics'], await scrape(service))).toBe('');
  });

  test('sees each alert fire on its fault, and none before', () => {
    expect(promtool(['check', 'rules', rulesFile])).toContain(`${alerts.length} rules found`);
    expect(promtool(['test', 'rules', 'test/integration/monitoring/alerts.promtool.yaml'])).toContain('SUCCESS');
  });

  test("parses the Grafana dashboard's queries", () => {
    const rules = grafanaQueries.map((query, index) => ({
      record: `panel${index}`,
      expr: query.replaceAll('$__rate_interval', '5m'),
    }));
    const file = join(herd.dir, 'grafana-queries.json');
    writeFileSync(file, JSON.stringify({ groups: [{ name: 'grafana', rules }] }));
    expect(promtool(['check', 'rules', file])).toContain(`${rules.length} rules found`);
  });
});

test('a watch that the API server refuses grows stale, while the others stay fresh', async () => {
  const all = { apiGroups: ['*'], resources: ['*'], verbs: ['*'] };
  const grants = { [herd.operatorNamespace]: [all], [herd.namespace]: [onManifests('list', 'watch')] };
  const { kubeconfig } = await createPerson(herd, 'short-sighted', grants);
  await herd.pgherd.stop();
  const watcher = await herd.start(['watcher'], { env: { KUBECONFIG: kubeconfig } });
  await eventually(async () => {
    const staleness = (kind: string) => sample(watcher, `pgherd_watch_staleness_seconds{kind="${kind}"}`);
    expect((await staleness('Secret')) - (await staleness('postgresql'))).toBeGreaterThan(5);
  });
});

test('a scrape answers while Redis is down', async () => {
  await herd.redisServer.kill();
  await expect.poll(() => sample(dispatcher, 'pgherd_redis_up')).toBe(0);
  expect(await scrape(dispatcher)).not.toMatch(/^pgherd_(queue_jobs|dispatch_lag_seconds)/m);
});
