import type { ManagedCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import { nextWindow } from './maintenance.ts';
import { isCaughtUp, leaderOf, type Member } from './members.ts';
import { type Step, wait } from './steps.ts';
import { majorVersion, runningVersion } from './version.ts';

/** Annotations of the manifest, under Zalando's names. Each holds a time. */
export const upgradeResults = { success: 'last-major-upgrade-success', failure: 'last-major-upgrade-failure' } as const;

/** On the primary's pod while the upgrade script runs there: the version that it upgrades to. */
export const upgradeMark = 'pgherd.io/upgrading-to';

export const isUpgrading = (member: Member) => member.pod.metadata.annotations?.[upgradeMark] !== undefined;

function isAllowed({ spec }: ManagedCluster, config: Config): boolean {
  return (
    config.major_version_upgrade_mode !== 'off' || config.major_version_upgrade_team_allow_list.includes(spec.teamId)
  );
}

/** Why the data stays at another version than the manifest's, where nothing is going to change that. */
export function versionWarning(
  cluster: ManagedCluster,
  config: Config,
  members: readonly Member[],
): string | undefined {
  const running = runningVersion(members);
  const wanted = Number(majorVersion(cluster, config));
  if (!running || running === wanted) return undefined;
  const stays = `the cluster stays at PostgreSQL ${running}, not ${wanted}, because`;
  if (wanted < running) return `${stays} data cannot be downgraded`;
  if (!isAllowed(cluster, config)) return `${stays} major_version_upgrade_mode is off`;
  return leaderOf(members)?.role === 'standby_leader' ? `${stays} a standby has the version of its source` : undefined;
}

/** For a cluster that is whole and whose pods are up to date. */
export function planUpgrade(
  cluster: ManagedCluster,
  config: Config,
  members: readonly Member[],
  now: Date,
): Step | undefined {
  const leader = leaderOf(members);
  const running = runningVersion(members);
  const version = majorVersion(cluster, config);
  if (!leader || !running || running === Number(version) || versionWarning(cluster, config, members)) return undefined;

  const upgrade = `the upgrade from ${running} to ${version}`;
  const failedAt = cluster.annotations[upgradeResults.failure];
  if (failedAt !== undefined) {
    const advice = `see last_upgrade.log in pod ${leader.name}, and remove the annotation ${upgradeResults.failure} to try again`;
    return wait('UpgradeFailed', `${upgrade} failed at ${failedAt}; ${advice}`, { stalled: true });
  }
  const until = nextWindow(cluster, config, now);
  if (until)
    return wait('OutsideMaintenanceWindow', `${upgrade} waits for the window at ${until.toISOString()}`, { until });
  const lagging = members.find((member) => !isCaughtUp(member));
  if (lagging) return wait('ReplicaLagging', `${upgrade} waits for ${lagging.name} to catch up`);
  return { action: 'upgrade', member: leader, version };
}
