import { digest } from '../digest.ts';
import { leaderOf, type Member } from './members.ts';
import { type Step, wait } from './steps.ts';

/**
 * On a pod: the last request to restart its PostgreSQL, as `<situation>,<when>,<start time of the server then>`. A
 * request may get lost, so only a new start time shows that it was carried out. Then the situation gets no second one.
 */
export const restartMark = 'pgherd.io/restarted-for';

/** Patroni may take a few of its loops to begin, as when it first has to replace a synchronous replica. */
const askAgainMs = 60_000;

/** A replica that is short of CPU may read new settings well after its loop was due. */
const slowReplicaMs = 30_000;

/**
 * A replica cannot run with less of these than its primary:
 * https://www.postgresql.org/docs/current/hot-standby.html#HOT-STANDBY-ADMIN
 */
const boundByPrimary = [
  'max_connections',
  'max_locks_per_transaction',
  'max_prepared_transactions',
  'max_wal_senders',
  'max_worker_processes',
];

export const awaitsRestart = (member: Member) => member.report?.pending_restart === true;

/** When to stop waiting for members to read the settings: later, while only the primary shows that it has. */
export function settingsReadBy(members: readonly Member[], due: Date): Date {
  const leader = leaderOf(members);
  const isUnaware = (member: Member) =>
    !awaitsRestart(member) && Date.parse(member.report?.postmaster_start_time ?? '') < due.getTime();
  const someLag = leader && awaitsRestart(leader) && members.some(isUnaware);
  return someLag ? new Date(due.getTime() + slowReplicaMs) : due;
}

/** Replicas go first, except that lowered limits must reach the primary before a replica can take them. */
export function planRestart(members: readonly Member[], parametersDigest: string, now: Date): Step | undefined {
  const leader = leaderOf(members);
  if (!leader) return undefined;
  const replicas = members.filter((member) => !member.leads && !(awaitsRestart(leader) && onlyLowersLimits(member)));

  for (const member of [...replicas, leader].filter(awaitsRestart)) {
    const changes = member.report?.pending_restart_reason;
    const leaderStarted = member.leads ? undefined : leader.report?.postmaster_start_time;
    const situation = digest([parametersDigest, changes, leaderStarted]);
    const started = member.report?.postmaster_start_time;
    const [askedFor, askedAt = '', startedThen] = member.pod.metadata.annotations?.[restartMark]?.split(',') ?? [];
    if (askedFor === situation) {
      if (started !== startedThen) continue;
      if (now.getTime() - Date.parse(askedAt) < askAgainMs)
        return wait('Restarting', `waiting for PostgreSQL in ${member.name} to restart`);
    }
    const mark = [situation, now.toISOString(), started].join(',');
    const why = `${Object.keys(changes ?? {}).join(', ') || 'a setting'} changed`;
    return { action: 'restart', member, why, mark };
  }
  return undefined;
}

/** An older Patroni gives no reasons. Its replicas are restarted before the primary and, if need be, again after it. */
function onlyLowersLimits(member: Member): boolean {
  const changes = Object.entries(member.report?.pending_restart_reason ?? {});
  return (
    changes.length > 0 &&
    changes.every(
      ([name, change]) => boundByPrimary.includes(name) && Number(change.new_value) < Number(change.old_value),
    )
  );
}
