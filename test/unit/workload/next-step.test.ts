import { describe, expect, test } from 'vitest';
import { nextStep } from '../../../shared/domain/workload/next-step.ts';
import { restartMark } from '../../../shared/domain/workload/pending-restarts.ts';
import { safeReplicas } from '../../../shared/domain/workload/scale.ts';
import { trackRequest } from '../../../shared/domain/workload/switchover.ts';
import { clusterWith, configWith, membersOf, minutesAgo, now } from './fixtures.ts';

const ledger = { digest: 'abc', spreadBy: minutesAgo(1) };

/** The word `old` marks an outdated pod. */
function situation(lines, { spec = {}, metadata = {}, config = {}, reports = {}, ...overrides } = {}) {
  const outdated = lines.flatMap((line, n) => (line?.includes('old') ? [[`db-${n}`, 'the image changed']] : []));
  return {
    cluster: clusterWith(spec, metadata),
    config: configWith(config),
    now,
    instances: lines.length,
    members: membersOf(lines, reports),
    outdated: new Map(outdated),
    topology: { members: [] },
    settings: { synchronous_mode: lines.some((line) => line?.includes('sync')) },
    ledger,
    ...overrides,
  };
}

function next(lines, options?) {
  const step = nextStep(situation(lines, options));
  if (!step) return 'nothing';
  if (step.action === 'wait') return `${step.stalled ? 'stall' : 'wait'} ${step.reason}`;
  return step.action === 'switch over' ? `switch to ${step.candidate.name}` : `${step.action} ${step.member.name}`;
}

describe('a roll', () => {
  test.each([
    [['leader', '', ''], 'nothing'],
    [['leader old', 'old', 'old'], 'replace db-2'],
    [['leader old', 'old', 'terminating'], 'wait Stopping'],
    [['leader old', 'old', null], 'wait Starting'],
    [['leader old', 'old', 'detached'], 'wait Starting'],
    [['leader old', 'old', 'unready'], 'wait Starting'],
    [['leader old', 'old', ''], 'replace db-1'],
    [['leader old', '', ''], 'switch to db-1'],
    [['leader old', 'lagging', ''], 'switch to db-2'],
    [['leader old', 'cordoned', ''], 'switch to db-2'],
    [['leader old', 'lagging'], 'wait NoCandidate'],
    [['old detached', 'leader'], 'replace db-0'],
    [['leader old'], 'replace db-0'],
    [['leader old', 'old', 'old sync'], 'replace db-1'],
    [['leader old', '', 'sync'], 'switch to db-2'],
    [['leader old', 'old pending'], 'replace db-1'],
    [['old pending', null], 'replace db-0'],
    [['leader old unready', null], 'replace db-0'],
    [['leader old unready', 'old'], 'switch to db-1'],
    [['leader old unready', 'pending'], 'wait Starting'],
    [['leader old', 'old detached', 'pending'], 'wait Starting'],
    [['leader old silent', 'old'], 'wait Starting'],
    [['old', 'old'], 'wait NoLeader'],
  ])('of %j: %s', (lines, expected) => {
    expect(next(lines)).toBe(expected);
  });

  test('holds while Patroni is paused or a pod would not come back', () => {
    expect(next(['leader old', 'old'], { topology: { pause: true } })).toBe('wait PatroniPaused');
    expect(next(['leader old', 'old'], { notReplaceable: 'no Secret' })).toBe('wait Rolling');
  });

  test('revives a cluster that has long had no leader, unless pgherd may just be cut off from it', () => {
    const metadata = { status: { noLeaderSince: minutesAgo(3) } };
    expect(next(['old', 'old'], { metadata })).toBe('replace db-0');

    const cutOff = situation(['old silent', 'old silent'], { metadata, topology: undefined });
    cutOff.members[1].pod.metadata.labels = { 'spilo-role': 'master' };
    expect(nextStep(cutOff)).toMatchObject({ reason: 'PatroniUnreachable', message: expect.stringContaining('8008') });
  });

  test('stalls on a member that stays away, but not on one that is copying the data', () => {
    const condition = { type: 'WorkloadReady', status: 'False', reason: '', message: '', observedGeneration: 1 };
    const metadata = { status: { conditions: [{ ...condition, lastTransitionTime: minutesAgo(11) }] } };
    expect(next(['leader old', 'detached'], { metadata })).toBe('stall MemberUnhealthy');
    expect(next(['leader old', 'detached'], { metadata, reports: { 1: { state: 'creating replica' } } })).toBe(
      'wait Starting',
    );
  });
});

test('synchronous mode is not settled until Patroni has picked a replica', () => {
  const settings = { synchronous_mode: true };
  expect([['leader', ''], ['leader', 'sync'], ['leader']].map((lines) => next(lines, { settings }))).toEqual([
    'wait Starting',
    'nothing',
    'nothing',
  ]);
});

test.each([
  [{ host: 'source' }, ['leader standby', ''], 'nothing'],
  [{ restore_command: 'fetch' }, ['leader standby old', ''], 'switch to db-1'],
  [{ create_replica_methods: ['basebackup'] }, ['leader', ''], 'wait Starting'],
])('synchronous mode with the standby section %j and %j: %s', (standby_cluster, lines, expected) => {
  expect(next(lines, { settings: { synchronous_mode: true, standby_cluster } })).toBe(expected);
});

test('a promotion is not settled until PostgreSQL takes writes', () => {
  expect(next(['leader'], { reports: { 0: { role: 'standby_leader' } } })).toBe('wait Starting');
});

describe('scaling down to one', () => {
  test.each([
    [['leader', '', ''], 1, 'wait ScalingDown'],
    [['', '', 'leader'], 3, 'switch to db-0'],
    [['', 'leader', ''], 2, 'switch to db-0'],
    [['lagging', 'leader'], 2, 'wait NoCandidate'],
    [['', 'sync', 'leader'], 3, 'switch to db-1'],
    [['', '', 'pending'], 2, 'wait NoLeader'],
  ])('%j keeps %i pods: %s', (lines, replicas, expected) => {
    expect(safeReplicas(1, lines.length, membersOf(lines))).toBe(replicas);
    expect(next(lines, { instances: 1 })).toBe(expected);
  });
});

describe('a cordoned node', () => {
  test.each([
    [['leader cordoned', 'cordoned', ''], 'switch to db-2'],
    [['leader cordoned', 'pending', ''], 'switch to db-2'],
    [['leader cordoned', 'cordoned'], 'wait NoCandidate'],
    [['leader', 'cordoned'], 'nothing'],
    [['leader cordoned'], 'nothing'],
  ])('under %j: %s', (lines, expected) => {
    expect(next(lines)).toBe(expected);
  });

  test.each([
    [['11:00-12:00'], undefined],
    [['Wed:11:00-11:59'], '2026-03-11T11:00:00Z'],
    [['Sat:01:00-06:00', '22:00-23:00'], '2026-03-04T22:00:00Z'],
  ])('is left in the windows %j from %s', (maintenanceWindows, opening) => {
    const step = nextStep(situation(['leader cordoned', ''], { spec: { maintenanceWindows } }));
    expect(step).toMatchObject(opening ? { until: new Date(opening) } : { action: 'switch over' });
  });
});

describe('a pending restart', () => {
  const pending = (changes?) => ({ pending_restart: true, pending_restart_reason: changes });
  const raised = { max_connections: { old_value: '100', new_value: '200' } };
  const lowered = { max_wal_senders: { old_value: '10', new_value: '9' } };

  test.each([
    ['raised', { 0: pending(raised), 1: pending(raised) }, 'restart db-1'],
    ['lowered', { 0: pending(lowered), 1: pending(lowered) }, 'restart db-0'],
    ['lowered and done on the primary', { 1: pending(lowered) }, 'restart db-1'],
    [
      'raised and lowered',
      { 0: pending({ ...raised, ...lowered }), 1: pending({ ...raised, ...lowered }) },
      'restart db-1',
    ],
  ])('for a limit that is %s', (_, reports, expected) => {
    expect(next(['leader', ''], { reports })).toBe(expected);
  });

  test('waits until every member has read the settings', () => {
    const options = { reports: { 0: pending(raised) }, ledger: { ...ledger, spreadBy: minutesAgo(-1) } };
    expect(next(['leader', ''], options)).toBe('wait ApplyingSettings');
  });

  test.each([
    ['has yet to read them', { started: 60, due: 0.25 }, 'wait ApplyingSettings'],
    ['has restarted for them', { started: 0.1, due: 0.25 }, 'restart db-0'],
    ['has shown no need for half a minute', { started: 60, due: 0.5 }, 'restart db-0'],
  ])('of the primary, when the settings are overdue and the replica %s', (_, { started, due }, expected) => {
    const reports = { 0: pending(raised), 1: { postmaster_start_time: minutesAgo(started) } };
    expect(next(['leader', ''], { reports, ledger: { ...ledger, spreadBy: minutesAgo(due) } })).toBe(expected);
  });

  const stuckSince = (postmaster_start_time) => {
    const report = { ...pending(), postmaster_start_time };
    return situation(['leader', ''], { reports: { 0: report, 1: report } });
  };

  test('that was asked for and never began is awaited, then asked for again', () => {
    const stuck = stuckSince('2026-03-04 09:00:00.123456+00:00');
    const after = (seconds) => nextStep({ ...stuck, now: new Date(now.getTime() + seconds * 1000) });
    for (const seconds of [0, 60, 120]) {
      const step = after(seconds);
      expect(step).toMatchObject({ action: 'restart', member: { name: 'db-1' } });
      step.member.pod.metadata.annotations[restartMark] = step.mark;
      expect(after(seconds + 59)).toMatchObject({ action: 'wait', reason: 'Restarting' });
    }
  });

  test('that a restart does not clear is not repeated', () => {
    const stuck = stuckSince('at first');
    const restarted = [];
    for (let step = nextStep(stuck); step && restarted.length < 5; step = nextStep(stuck)) {
      step.member.pod.metadata.annotations[restartMark] = step.mark;
      step.member.report.postmaster_start_time = `after ${restarted.push(step.member.name)}`;
    }
    // A replica may have been held to the limits of its primary, so it gets one more after the primary's.
    expect(restarted).toEqual(['db-1', 'db-0', 'db-1']);
  });
});

describe('a major upgrade', () => {
  const spec = { postgresql: { version: '18' } };
  const off = { major_version_upgrade_mode: 'off' };

  test.each([
    [['leader', ''], { spec }, 'upgrade db-0'],
    [['leader', 'old'], { spec }, 'replace db-1'],
    [['leader', 'lagging'], { spec }, 'wait ReplicaLagging'],
    [['leader', 'detached'], { spec }, 'wait Starting'],
    [['leader standby', ''], { spec }, 'nothing'],
    [['leader'], { spec, config: { maintenance_windows: ['01:00-02:00'] } }, 'wait OutsideMaintenanceWindow'],
    [
      ['leader'],
      { spec, config: { maintenance_windows: ['01:00-02:00'], enable_maintenance_windows: false } },
      'upgrade db-0',
    ],
    [['leader'], { spec, metadata: { annotations: { 'last-major-upgrade-failure': 'then' } } }, 'stall UpgradeFailed'],
    [['leader'], { spec, config: off }, 'nothing'],
    [['leader'], { spec, config: { ...off, major_version_upgrade_team_allow_list: ['acid'] } }, 'upgrade db-0'],
    [['leader'], { config: { major_version_upgrade_mode: 'full', minimal_major_version: '18' } }, 'upgrade db-0'],
    [['leader'], { spec: { postgresql: { version: '16' } } }, 'nothing'],
  ])('of %j with %j: %s', (lines, options, expected) => {
    expect(next(lines, options)).toBe(expected);
  });
});

describe('a switchover request', () => {
  const seen = (request, state = 'pending', since = minutesAgo(1)) => ({
    switchover: { request, state, from: 'db-0', since },
  });

  test.each([
    ['a', {}, ['leader', ''], 'pending'],
    ['a', seen('a'), ['leader', ''], 'pending'],
    ['a', seen('a'), ['', ''], 'pending'],
    ['a', seen('a'), ['', 'leader'], 'done'],
    ['a', seen('a', 'done'), ['leader', ''], 'done'],
    ['b', seen('a', 'done'), ['', 'leader'], 'pending'],
    ['a/db-2', seen('a/db-2'), ['', 'leader', ''], 'pending'],
    ['a/db-0', {}, ['leader', ''], 'done'],
    ['a/db-5', {}, ['leader', ''], 'refused'],
    ['a', {}, ['leader'], 'refused'],
    ['a', seen('a', 'pending', minutesAgo(21)), ['leader', 'lagging'], 'refused'],
    ['left in Git from an earlier cluster', undefined, ['leader', ''], 'done'],
  ])('%s after %j on %j is %s', (request, notes, lines, state) => {
    const facts = {
      request,
      ledger: notes,
      members: membersOf(lines),
      instances: lines.length,
      patienceMs: 20 * 60_000,
      now,
    };
    expect(trackRequest(facts)).toMatchObject({ request, state });
  });

  test('is not made again while its record still says pending', () => {
    const options = { ledger: { ...ledger, ...seen('a') } };
    expect(next(['leader', ''], options)).toBe('switch to db-1');
    expect(next(['', 'leader'], options)).toBe(next(['', 'leader']));
  });

  test('goes to the named pod only', () => {
    const options = { ledger: { ...ledger, ...seen('a/db-2') } };
    expect(next(['leader', '', ''], options)).toBe('switch to db-2');
    expect(next(['leader', '', 'lagging'], options)).toBe('wait NoCandidate');
  });
});
