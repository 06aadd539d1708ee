import { parseCluster } from '../../../shared/contract/cluster.ts';
import { defaultConfig } from '../../../shared/contract/config/index.ts';
import { describeMembers } from '../../../shared/domain/workload/members.ts';
import { podTemplate } from '../../../shared/domain/workload/pod-template.ts';

/** A Wednesday. */
export const now = new Date('2026-03-04T12:00:00Z');

export const minutesAgo = (minutes: number) => new Date(now.getTime() - minutes * 60_000).toISOString();

export const configWith = (keys = {}) => ({ ...defaultConfig, ...keys });

export function clusterWith(spec = {}, { status = {}, ...metadata } = {}) {
  const parsed = parseCluster({
    kind: 'postgresql',
    metadata: { name: 'db', namespace: 'shop', uid: 'uid-1', ...metadata },
    spec: { teamId: 'acid', numberOfInstances: 2, volume: { size: '1Gi' }, postgresql: { version: '17' }, ...spec },
    status,
  });
  if (!parsed.ok) throw new Error(JSON.stringify(parsed.problems));
  return parsed.cluster;
}

export function build(spec = {}, config = {}, facts = {}, metadata = {}) {
  const cluster = clusterWith(spec, metadata);
  const given = { existing: undefined, version: cluster.spec.postgresql.version, sharedEnv: [], passwordChanges: {} };
  return podTemplate(cluster, configWith(config), { ...given, ...facts });
}

/**
 * Members from one line of words each, in order of ordinal. A bare line is a healthy replica, and null a gap.
 * Words: leader, sync, pending, silent, detached, unready, lagging, terminating, cordoned, standby.
 */
export function membersOf(lines: (string | null)[], reportsByOrdinal = {}) {
  const rows = lines.flatMap((line, n) =>
    line === null ? [] : [{ n, name: `db-${n}`, is: (word) => line.split(' ').includes(word) }],
  );
  const answering = rows.filter(({ is }) => !is('pending') && !is('silent'));
  const replication = answering
    .filter(({ is }) => !is('leader') && !is('detached'))
    .map(({ name }) => ({ application_name: name, state: 'streaming' }));

  const pods = rows.map(({ n, name, is }) => ({
    metadata: {
      name,
      creationTimestamp: minutesAgo(60),
      deletionTimestamp: is('terminating') ? minutesAgo(0) : undefined,
      annotations: {},
    },
    spec: { nodeName: `node-${n}` },
    status: {
      conditions: [{ type: 'Ready', status: is('pending') || is('unready') ? 'False' : 'True' }],
      containerStatuses: [{ name: 'postgres', state: is('pending') ? { waiting: {} } : { running: {} } }],
    },
  }));
  const reports = answering.map(({ n, name, is }) => {
    const part = is('leader')
      ? { role: is('standby') ? 'standby_leader' : 'primary', xlog: { location: 1e9 }, replication }
      : { role: 'replica', xlog: { replayed_location: is('lagging') ? 0 : 1e9 - n } };
    return [name, { state: 'running', server_version: 170004, ...part, ...reportsByOrdinal[n] }];
  });
  const roleOf = (is) =>
    (is('standby') && 'standby_leader') || (is('leader') && 'leader') || (is('sync') && 'sync_standby') || 'replica';
  return describeMembers(pods, {
    reports: new Map(reports),
    topology: { members: rows.map(({ name, is }) => ({ name, role: roleOf(is) })) },
    cordonedNodes: rows.filter(({ is }) => is('cordoned')).map(({ n }) => `node-${n}`),
  });
}
