import { describe, expect, test } from 'vitest';
import { progressOf } from '../../../shared/domain/action-progress.ts';
import { objectionTo } from '../../../shared/domain/actions.ts';
import { emptyFleet, evolve } from '../../../shared/domain/fleet.ts';
import { Summaries } from '../../../shared/domain/fleet-summary.ts';
import { pausedDigest } from '../../../shared/domain/manifest-digests.ts';
import { calendarOf, countOverdue, rotationsOf } from '../../../shared/domain/rotation-calendar.ts';

const cluster = { kind: 'postgresql', namespace: 'web', name: 'shop', uid: 'u1' };
const edit = (type, generation, digests = {}) => ({ type, cluster, generation, digests, uses: ['user-init'] });
const report = (state, fields = {}) => ({
  type: 'JobCompleted',
  cluster,
  job: 'user-init',
  effects: [],
  report: {
    state,
    reason: state === 'failed' ? 'Error' : 'Because',
    message: 'why',
    generation: 1,
    inputs: 'a',
    ...fields,
  },
});

function fleetAfter(events) {
  const fleet = emptyFleet();
  for (const [index, event] of [edit('ClusterAdded', 1), ...events].entries())
    evolve(fleet, { id: `${index + 1}-0`, event });
  return fleet;
}

test.each([
  ['no job has run', [], 'Progressing'],
  ['all are done', [report('done')], 'Ready'],
  ['one waits', [report('waiting')], 'Progressing'],
  ['one is stalled', [report('stalled')], 'Failing'],
  ['its server cannot be reached', [report('waiting', { reason: 'ServerUnreachable' })], 'Failing'],
  ['one throws', [report('failed')], 'Failing'],
  ['one is stalled while applications are served', [report('stalled', { serving: true })], 'Degraded'],
  ['an edit is not yet served', [report('done'), edit('UsersChanged', 2)], 'Progressing'],
  ['an edit concerns no job', [report('done'), edit('BackupChanged', 2)], 'Ready'],
  [
    'it is paused',
    [report('stalled'), edit('PauseChanged', 1, { 'annotations.pgherd.io/paused': pausedDigest })],
    'Paused',
  ],
  ['it is being deleted', [report('done'), edit('DeletionRequested', 1, { deletionTimestamp: 'a' })], 'Deleting'],
])('the state of a cluster when %s', (_, events, state) => {
  expect(new Summaries().of(fleetAfter(events))).toMatchObject([{ state }]);
});

test('a kept summary never hides a change in the same millisecond', () => {
  const fleet = fleetAfter([report('done')]);
  const summaries = new Summaries();
  expect(summaries.of(fleet)[0].state).toBe('Ready');
  evolve(fleet, { id: '2-1', event: report('stalled') });
  expect(summaries.of(fleet)[0].state).toBe('Failing');
});

test('the calendar counts by day in UTC, with some minutes of grace', () => {
  const dates = {
    late: '2027-03-01T23:30:00-02:00',
    running: '2027-03-10T11:58:00Z',
    soon: '2027-03-12T00:00:00Z',
    far: '2027-06-01T00:00:00Z',
  };
  const users = [...Object.entries(dates).map(([name, nextRotation]) => ({ name, nextRotation })), { name: 'never' }];
  const summaries = new Summaries().of(fleetAfter([report('done', { details: { users } })]));
  const now = Date.parse('2027-03-10T12:00:00Z');
  const calendar = (query) => calendarOf(rotationsOf(summaries, now), { offset: 0, limit: 9, ...query }, now);
  expect(calendar({})).toMatchObject({
    counts: { overdue: 1, week: 2, month: 2, scheduled: 4 },
    days: { '2027-03-02': { due: 0, overdue: 1 }, '2027-03-10': { due: 1, overdue: 0 } },
  });
  expect(calendar({ only: 'overdue' }).items).toMatchObject([{ user: 'late' }]);
  expect(calendar({ day: '2027-03-12' }).items).toMatchObject([{ user: 'soon' }]);
  expect(countOverdue(summaries, now)).toBe(1);
});

describe('a switchover', () => {
  const members = ['shop-0', 'shop-1'].map((name) => ({ name, role: '', state: '' }));
  const manifest = (status, request = 'ours') => ({ metadata: { annotations: { key: request } }, status });

  test.each([
    [{ members, primary: 'shop-0' }, undefined, undefined],
    [{ members, primary: 'shop-0' }, 'shop-1', undefined],
    [{ members, primary: 'shop-0' }, 'shop-0', expect.stringContaining('no replica "shop-0"; it lists shop-1')],
    [{ members: members.slice(0, 1), primary: 'shop-0' }, undefined, expect.stringContaining('no replica')],
  ])('is checked before it is asked for (%#)', (status, candidate, objection) => {
    expect(objectionTo({ action: 'switchover', candidate }, 'postgresql', manifest(status))).toEqual(objection);
  });

  test.each([
    [{ request: 'earlier', state: 'done' }, 'ours', 'pending'],
    [{ request: 'ours', state: 'done' }, 'ours', 'done'],
    [{ request: 'ours', state: 'refused' }, 'ours', 'refused'],
    [{ request: 'ours', state: 'pending' }, 'theirs', 'refused'],
  ])('with the status %j and the annotation %s is %s', (switchover, request, state) => {
    const live = manifest({ switchover: { ...switchover, message: '' } }, request);
    expect(progressOf({ action: 'switchover' }, { key: 'key', value: 'ours' }, live).state).toBe(state);
  });
});
