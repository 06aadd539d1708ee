import { describe, expect, test } from 'vitest';
import { priorities, workFor } from '../../../shared/domain/dispatch.ts';
import { emptyFleet, evolve } from '../../../shared/domain/fleet.ts';

const cluster = { kind: 'postgresql', namespace: 'web', name: 'shop', uid: 'u1' };
const edit = (type, generation, digests = {}) => ({ type, cluster, generation, digests, uses: ['user-init'] });
const completed = (state, generation) => ({
  type: 'JobCompleted',
  cluster,
  job: 'user-init',
  state,
  effects: [],
  wake: [],
  report: { state, generation },
});

function jobsAfter(...events) {
  const fleet = emptyFleet();
  return [edit('ClusterAdded', 1), completed('done', 1), ...events]
    .map((event, index) => {
      evolve(fleet, { id: `${index + 1}-0`, event });
      return workFor(event, fleet).map(({ kind }) => kind);
    })
    .slice(2)
    .flat();
}

const [breaks, fixes] = [2, 3].map((generation) => edit('WorkloadChanged', generation, { 'spec.volume': generation }));

test.each([
  ['before', [breaks, completed('stalled', 2), fixes]],
  ['after', [breaks, fixes, completed('stalled', 2)]],
])('a job that reports an invalid manifest %s the edit that fixes it runs again', (_when, events) => {
  expect(jobsAfter(...events)).toContain('user-init');
});

test('a job that is stalled by the present manifest is not run again at once', () => {
  expect(jobsAfter(breaks, completed('stalled', 2))).not.toContain('user-init');
});

describe('a new user', () => {
  const uses = ['user-init', 'secret-sync', 'password-rotation'];
  const added = { ...edit('UsersChanged', 2, { 'spec.users': 'a' }), uses };
  const settled = [{ ...edit('ClusterAdded', 1), uses }, ...uses.map((job) => ({ ...completed('done', 1), job }))];
  const since = (...events) => new Set(jobsAfter(...settled, ...events).slice(jobsAfter(...settled).length));

  test('gets its role before the other jobs look', () => {
    expect(since(added)).toEqual(new Set(['user-init']));
    expect(since(added, completed('done', 2))).toEqual(new Set(uses));
  });

  test('takes the other jobs to the front, also when its own ticket came from a sweep', () => {
    const fleet = emptyFleet();
    const swept = { ...completed('done', 2), priority: priorities.sweep };
    for (const event of [...settled, added, swept]) evolve(fleet, { id: '1-0', event });
    expect(workFor(swept, fleet).map(({ priority }) => priority)).toEqual([priorities.edit, priorities.edit]);
  });

  test.each([
    ['is in trouble', completed('waiting', 1)],
    ['has seen the edit before the watcher did', completed('done', 2)],
  ])('does not wait for a user-init that %s', (_why, report) => {
    expect([...since(report, added)]).toEqual(expect.arrayContaining(uses));
  });
});
