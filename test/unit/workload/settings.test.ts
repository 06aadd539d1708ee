import { expect, test } from 'vitest';
import { judge } from '../../../services/cli/validate/judge.ts';
import { describeProblem } from '../../../shared/contract/problem.ts';
import { planSettings } from '../../../shared/domain/workload/settings.ts';
import { build, clusterWith, configWith, now } from './fixtures.ts';

/** As Patroni applies a patch. */
function patched(config, patch) {
  const result = { ...config };
  for (const [key, value] of Object.entries(patch ?? {})) {
    if (value === null) delete result[key];
    else result[key] = value?.constructor === Object && config[key] ? patched(config[key], value) : value;
  }
  return result;
}

/** Applies each spec in turn, checks that a second plan is empty, and returns the last plan and its result. */
function converge(initial, specs, facts = {}) {
  let live = initial;
  let plan;
  for (const spec of specs) {
    const planFor = (at) =>
      planSettings(clusterWith(spec), configWith(), { live, now: at, wantsStandby: Boolean(spec.standby), ...facts });
    plan = planFor(now);
    live = patched(live, plan.patch);
    expect(planFor(new Date()).patch).toBeUndefined();
  }
  const { pgherd: _notes, ...settings } = live;
  return { ...plan, settings };
}

const withParameters = (parameters) => ({ postgresql: { version: '17', parameters } });
const spilo = { ttl: 30, postgresql: { use_slots: true, parameters: { archive_mode: 'on', max_connections: 100 } } };

test('settings that Patroni already has, as text or as numbers, change nothing', () => {
  const spec = { ...withParameters({ max_connections: '100', shared_buffers: '1GB' }), patroni: { ttl: 30 } };
  expect(converge(spilo, [spec])).toMatchObject({ changed: [], settings: spilo });
});

test("what leaves the manifest returns to Spilo's default, and what others set stays", () => {
  const foreign = patched(spilo, {
    slots: { theirs: { type: 'physical' } },
    postgresql: { parameters: { jit: 'off' } },
  });
  const spec = {
    ...withParameters({ work_mem: '9MB', archive_mode: 'off' }),
    patroni: { ttl: 60, synchronous_node_count: 2, slots: { ours: { type: 'physical' } } },
  };
  const { settings, changed } = converge(foreign, [spec, {}]);
  expect(settings).toEqual(foreign);
  expect(changed.sort()).toEqual(['archive_mode', 'slot ours', 'synchronous_node_count', 'ttl', 'work_mem']);
});

test('a slot that changes its kind loses the keys of the old one', () => {
  const slot = (definition) => ({ patroni: { slots: { s: definition } } });
  const { settings } = converge(spilo, [
    slot({ type: 'logical', database: 'a', plugin: 'pgoutput' }),
    slot({ type: 'physical' }),
  ]);
  expect(settings.slots).toEqual({ s: { type: 'physical' } });
});

const streams = [{ applicationId: 'a', database: 'a', tables: { 'data.t': { eventType: 'e' } } }];

test.each([
  ['there are streams', [{ streams }], 'logical'],
  ['the last stream has gone', [{ streams }, {}], 'logical'],
  ['it has gone together with the streams', [{ streams, ...withParameters({ wal_level: 'logical' }) }, {}], 'logical'],
  ['the manifest lowers it afterwards', [{ streams }, {}, withParameters({ wal_level: 'replica' })], 'replica'],
])('wal_level when %s', (_, specs, level) => {
  expect(converge(spilo, specs).settings.postgresql.parameters.wal_level).toBe(level);
});

test.each([
  ['max_connections', '25', '24'],
  ['Max_Wal_Senders', '3', '0'],
  ['max_worker_processes', '2', 'many'],
  ['wal_level', 'Logical', 'minimal'],
  ['wal_keep_size', '1GB', '8192kB'],
  ['wal_keep_size', '16', '0'],
  ['hot_standby', 'true', 'off'],
  ['wal_log_hints', 'off', 'maybe'],
  ['port', undefined, '5433'],
])('Patroni takes %s as %s, and %s gets a warning in the status and from validate', (name, taken, ignored) => {
  const warningsFor = (value) => {
    const spec = {
      teamId: 'acid',
      numberOfInstances: 1,
      volume: { size: '1Gi' },
      ...withParameters({ [name]: value }),
    };
    const object = { kind: 'postgresql', metadata: { name: 'db' }, spec };
    return [...build(spec).warnings, ...judge({ type: 'cluster', object }, configWith()).warnings.map(describeProblem)];
  };
  const warning = expect.stringContaining(`spec.postgresql.parameters.${name}: is ignored: Patroni`);
  expect(warningsFor(ignored)).toEqual([warning, warning]);
  if (taken) expect(warningsFor(taken)).toEqual([]);
});

const following = { ...spilo, standby_cluster: { host: 'a', port: 5433, create_replica_methods: ['basebackup'] } };
const standby = { standby: { standby_host: 'b' } };

test('a standby follows the host that the manifest names', () => {
  expect(converge(following, [standby]).settings.standby_cluster).toEqual({
    host: 'b',
    create_replica_methods: ['basebackup'],
  });
});

test.each([
  ['the manifest drops standby', [standby, {}], {}, true],
  ['it was dropped while no operator ran', [{}], { startedAsStandby: true }, true],
  ['plain variables make the standby', [{}], { startedAsStandby: true, wantsStandby: true }, false],
  ['someone demoted it again after its promotion', [{}], { startedAsStandby: true, promotedBefore: true }, false],
  ['someone made it a standby by hand', [{}], {}, false],
])('promotion when %s', (_, specs, facts, promotes) => {
  const { ledger } = converge(following, [standby, {}]);
  const plan = converge(facts.promotedBefore ? { ...following, pgherd: ledger } : following, specs, facts);
  expect([plan.promotes, plan.settings.standby_cluster === undefined]).toEqual([promotes, promotes]);
});

test('a primary is never made a standby', () => {
  expect(converge(spilo, [standby])).toMatchObject({
    changed: [],
    warnings: [expect.stringContaining('already a primary')],
  });
});
