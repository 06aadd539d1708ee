import { describe, expect, test } from 'vitest';
import { HistoryIndex } from '../../../services/dashboard/history-index.ts';
import { describeEffects } from '../../../shared/domain/effect-summary.ts';
import { isNews, recordOf } from '../../../shared/domain/history.ts';
import { pausedDigest } from '../../../shared/domain/manifest-digests.ts';
import { signature, signerOf } from '../../../shared/domain/requester.ts';
import { timelineOf } from '../../../shared/domain/timeline.ts';

const cluster = { kind: 'postgresql', namespace: 'web', name: 'shop', uid: 'u1' };
const edit = (type, digests = {}) => ({ type, cluster, generation: 2, digests, uses: [] });
const job = (fields) => ({
  type: 'JobCompleted',
  cluster,
  job: 'secret-sync',
  state: 'done',
  effects: [],
  effectCount: 0,
  ...fields,
});

test.each([
  [edit('AnnotationsChanged', { 'annotations.example.com/team': 'a' }), 'annotation `example.com/team` changed'],
  [edit('LabelsChanged', { 'labels.tier': null }), 'label `tier` removed'],
  [edit('UsersChanged', { 'spec.users': 'a' }), '`spec.users` changed'],
  [edit('PauseChanged', { 'annotations.pgherd.io/paused': pausedDigest }), 'paused'],
  [edit('PauseChanged', { 'annotations.pgherd.io/paused': null }), 'resumed'],
  [edit('RotationRequested', { 'annotations.rotate.pgherd.io/app': 'a' }), 'rotation of `app` requested'],
  [edit('ReconcileRequested', { 'annotations.pgherd.io/reconcile': null }), 'annotation `pgherd.io/reconcile` removed'],
  [edit('DeletionRequested', { deletionTimestamp: 'a' }), 'deletion requested'],
  [
    { type: 'ServiceDrifted', cluster, digest: 'a', object: 'Service shop', change: 'deleted' },
    'Service `shop` deleted',
  ],
  [{ type: 'SecretEdited', cluster, digest: 'a' }, 'secret edited, or first seen, before the watcher started'],
  [
    { type: 'ConfigChanged', digests: { a: '', b: '', c: '', d: '', e: '' } },
    'configuration changed: `a`, `b`, `c`, `d` and 1 more',
  ],
  [job({}), 'nothing to change'],
  [job({ state: 'stalled', report: { reason: 'Forbidden', message: 'no quota' } }), 'stalled: no quota'],
])('record %# reads as it should', (event, summary) => {
  expect(recordOf({ id: '1-0', event }).summary).toBe(summary);
});

test('a record holds no digest, since that of a short value gives it away', () => {
  const record = recordOf({ id: '1-0', event: edit('WorkloadChanged', { 'spec.env': 'digest-of-a-password' }) });
  expect(record.paths).toEqual(['spec.env']);
  expect(JSON.stringify(record)).not.toContain('digest-of');
});

test('effects are counted by what was done to which kind', () => {
  const effect = (action, kind, name = 'x') => ({ action, kind, name });
  const effects = [
    effect('create', 'Secret', 'pending'),
    effect('update', 'Secret'),
    effect('drop', 'Role', 'old'),
    effect('update', 'Secret', 'y'),
    effect('set the password of', 'Role', 'r'.repeat(40)),
    effect('mark', 'Role', 'r'.repeat(40)),
    effect('delete', 'Secret', 'pending'),
    effect('switch over', 'Patroni'),
  ];
  expect(describeEffects(effects, 60)).toBe(
    '2 Secrets updated, Role `old` dropped, 1 Role updated, Patroni `x` switched over, and 52 more',
  );
});

test('a signature is no news by itself, and gives back any name', () => {
  expect(isNews(edit('OtherFieldsChanged', { 'annotations.pgherd.io/requested-by': 'a' }))).toBe(false);
  expect(signerOf(signature('pat at home', new Date()))).toBe('pat at home');
  expect(signerOf('written by hand')).toBe('written by hand');
});

test('the timeline puts jobs under their cause, newest first', () => {
  const events = [edit('UsersChanged'), edit('LabelsChanged'), job({ cause: '0-0' }), job({ cause: 'timer' })];
  const timeline = timelineOf(events.map((event, index) => recordOf({ id: `${index}-0`, event })));
  expect(timeline.map(({ record, jobs }) => [record.id, ...jobs.map(({ id }) => id)])).toEqual([
    ['3-0', '3-0'],
    ['1-0'],
    ['0-0', '2-0'],
  ]);
});

test('a job that changes nothing is quiet, unless it ends trouble', () => {
  const events = [
    edit('UsersChanged'),
    ...['done', 'stalled', 'done', 'done'].map((state) => job({ cause: '0-0', state })),
  ];
  const [{ jobs }] = timelineOf(events.map((event, index) => recordOf({ id: `${index}-0`, event })));
  expect(jobs.map(({ quiet }) => quiet)).toEqual([true, false, false, true]);
});

describe('the index', () => {
  const ids = ['9-0', '10-2', '10-10', '11-0', '12-0'];
  const all = () => true;
  const filled = () => {
    const index = new HistoryIndex();
    for (const id of ids)
      index.add({
        id,
        event: { ...edit('UsersChanged'), cluster: { ...cluster, name: id === '9-0' ? 'first' : 'shop' } },
      });
    index.add({ id: '13-0', event: { type: 'ChildrenRecorded', cluster, digests: {} } });
    index.add({ id: '14-0', event: undefined });
    return index;
  };

  test.each([
    [{ limit: 2 }, ['11-0', '12-0'], true],
    [{ limit: 5 }, ids, false],
    [{ limit: 2, after: '9-0' }, ['10-2', '10-10'], true],
    [{ limit: 2, after: '10-10' }, ['11-0', '12-0'], false],
    [{ limit: 2, before: '10-10' }, ['9-0', '10-2'], false],
    [{ limit: 9, after: '9-5', before: '11-0' }, ['10-2', '10-10'], false],
  ])('pages by %j', (query, expected, more) => {
    expect(filled().page(query, all)).toEqual({ ids: expected, more });
  });

  test('forgets what was trimmed, and the clusters that only it knew', () => {
    const index = filled();
    index.forgetBefore('10-10');
    expect(index.page({ limit: 9 }, all).ids).toEqual(ids.slice(2));
    expect([...index.subjects()]).toMatchObject([{ name: 'shop' }]);
  });
});
