import { expect, test } from 'vitest';
import { healthOf } from '../../../shared/domain/health.ts';
import { holdOf, kindsBehind, nextStatus } from '../../../shared/domain/status.ts';

const report = (state, reason = 'Reconciled', more = {}) => ({
  state,
  reason,
  message: '',
  generation: 1,
  inputs: 'same',
  ...more,
});
const running = { PostgresClusterStatus: 'Running', observedGeneration: 1 };

const input = (reports, more = {}) => ({
  generation: 1,
  previous: {},
  reports: { 'secret-sync': report('done'), ...reports },
  inputs: () => 'same',
  wanted: ['secret-sync', 'workload'],
  warnings: [],
  now: new Date('2027-01-01T00:00:00Z'),
  ...more,
});

const summary = ({ PostgresClusterStatus, conditions }) =>
  [
    PostgresClusterStatus,
    ...conditions
      .filter(({ type }) => !/.Ready$/.test(type))
      .map(({ type, status, reason }) => `${type}=${status}:${reason}`),
  ].join(' ');

test.each([
  ['all done', { workload: report('done') }, {}, 'Running Ready=True:Ready'],
  ['a job that has not run', {}, {}, 'Creating Ready=False:Reconciling Reconciling=True:Reconciling'],
  [
    'waiting',
    { workload: report('waiting', 'NoPrimary') },
    {},
    'Creating Ready=False:NoPrimary Reconciling=True:NoPrimary',
  ],
  [
    'stalled when new',
    { workload: report('stalled', 'Unschedulable') },
    {},
    'CreateFailed Ready=False:Unschedulable Stalled=True:Unschedulable',
  ],
  [
    'a roll under a serving primary',
    { workload: report('waiting', 'Rolling', { serving: true }) },
    { previous: running },
    'Updating Ready=True:Ready Reconciling=True:Rolling',
  ],
  [
    'stalled by an edit',
    { workload: report('stalled', 'Invalid') },
    { previous: running, generation: 2 },
    'UpdateFailed Ready=False:Invalid Stalled=True:Invalid',
  ],
  [
    'stalled without an edit',
    { workload: report('stalled', 'Forbidden') },
    { previous: running },
    'SyncFailed Ready=False:Forbidden Stalled=True:Forbidden',
  ],
  [
    'the worse of two troubles',
    { 'secret-sync': report('waiting', 'Slow'), workload: report('stalled', 'Broken') },
    {},
    'CreateFailed Ready=False:Broken Stalled=True:Broken',
  ],
  [
    'trouble with an older spec',
    { workload: report('stalled', 'Old', { inputs: 'older' }) },
    { previous: running },
    'Updating Ready=False:Reconciling Reconciling=True:Reconciling',
  ],
])('%s', (_title, reports, more, expected) => {
  expect(summary(nextStatus(input(reports, more)))).toBe(expected);
});

test.each([
  ['waiting', 'Deleting', 'Updating Ready=False:Deleting Reconciling=True:Deleting'],
  ['stalled', 'DeletionProtected', 'UpdateFailed Ready=False:DeletionProtected Stalled=True:DeletionProtected'],
])('a deletion that is %s calls for a person only if one can help', (state, reason, expected) => {
  const flags = { paused: false, deleting: true };
  const hold = holdOf(flags, { deletion: report(state, reason, { message: 'the cause' }) });
  const status = nextStatus(input({}, { previous: running, generation: 2, hold }));
  expect(summary(status)).toBe(expected);
  expect(healthOf(status, flags)).toEqual({ state: 'Deleting', reason, message: 'the cause' });
});

test('observedGeneration waits for the jobs that an edit touched, and for no other', () => {
  const edited = input(
    { workload: report('done', 'Reconciled', { inputs: 'older' }) },
    { previous: running, generation: 2 },
  );
  expect([nextStatus(edited).observedGeneration, kindsBehind(edited)]).toEqual([1, ['workload']]);
  expect(nextStatus({ ...edited, reports: { ...edited.reports, workload: report('done') } }).observedGeneration).toBe(
    2,
  );
});

test('the status stands when time passes, and when Redis has lost the reports', () => {
  const first = input({ workload: report('done', 'Reconciled', { details: { primary: 'db-0' } }) });
  const previous = nextStatus(first);
  const later = { ...first, previous, now: new Date('2027-06-01T00:00:00Z') };
  expect(nextStatus(later)).toEqual(previous);
  expect(nextStatus({ ...later, reports: {} })).toEqual(previous);
});

test('a feature that is switched off loses its condition and details once it has cleaned up', () => {
  const reports = {
    workload: report('done'),
    'logical-backup': report('done', 'Reconciled', { details: { backup: {} } }),
  };
  const previous = nextStatus(input(reports, { wanted: ['secret-sync', 'workload', 'logical-backup'] }));
  expect(previous.conditions.map(({ type }) => type)).toContain('BackupReady');
  const after = nextStatus(input(reports, { previous }));
  expect(after.conditions.map(({ type }) => type)).not.toContain('BackupReady');
  expect(after).not.toHaveProperty('backup');
});
