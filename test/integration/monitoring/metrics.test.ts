import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { readReport, recordCompletion } from '../../../shared/event-log/reports.ts';
import { isIdle } from '../../../shared/queue/backlog.ts';
import { eventually, useHerd } from '../../support/herd.ts';
import { findOnPath } from '../../support/on-path.ts';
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
  await herd.kubectl(['wait', '--for=condition=Ready', 'externalpostgres/shop', '--timeout=120s']);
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

test('rotations and backups are judged by the dates that their jobs last reported', async () => {
  const gauges = () =>
    Promise.all(
      ['rotations_overdue', 'backups_failing', 'backup_oldest_seconds'].map((name) =>
        sample(dispatcher, `pgherd_${name}`),
      ),
    );
  expect(await gauges()).toEqual([0, 0, 0]);
  await shop.annotate({ 'pgherd.io/paused': 'true' });
  await shop.condition('Ready', { reason: 'Paused' });
  // A job from before the pause would report over what follows.
  await eventually(() => isIdle(herd.redis));

  // In place of waiting for days.
  const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000).toISOString();
  const details = {
    users: [{ name: 'app', nextRotation: daysAgo(1) }],
    backup: { lastSuccess: daysAgo(3), lastFailure: daysAgo(2) },
  };
  const job = 'password-rotation';
  const report = { ...(await readReport(herd.redis, shop.uid, job)), details };
  const rest = { cause: 'timer', priority: 0, waitedMs: 0, durationMs: 0, effects: [], effectCount: 0, wake: [] };
  await recordCompletion(herd.redis, { type: 'JobCompleted', cluster: shop, job, state: 'done', report, ...rest });
  await expect.poll(gauges).toEqual([1, 1, expect.closeTo(3 * 86_400, -4)]);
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

const promtoolPath = findOnPath(['promtool'], 'the checks of the alerts');

describe.skipIf(!promtoolPath)('promtool', () => {
  const promtool = (args: string[], input?: string) => execFileSync(promtoolPath, args, { input, encoding: 'utf8' });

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
