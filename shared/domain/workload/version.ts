import type { ManagedCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import { nextWindow } from './maintenance.ts';
import { leaderOf, type Member } from './members.ts';
import { envValue, type PodTemplate } from './names.ts';

/** The manifest's major version, or the one that upgrade mode `full` lifts it to. */
export function majorVersion({ spec }: ManagedCluster, config: Config): string {
  const { version } = spec.postgresql;
  const lifted = config.major_version_upgrade_mode === 'full' && Number(version) < Number(config.minimal_major_version);
  return lifted ? config.target_major_version : version;
}

/** The major version of the data. */
export function runningVersion(members: readonly Member[]): number | undefined {
  const reports = [leaderOf(members), ...members].map((member) => member?.report);
  const number = reports.find((report) => report?.server_version)?.server_version;
  if (!number) return undefined;
  // 90624 is 9.6.24, and 170004 is 17.4.
  return number < 100_000 ? Number(`9.${Math.floor(number / 100) % 100}`) : Math.floor(number / 10_000);
}

function versionOf(template: PodTemplate | undefined): string | undefined {
  const binDirectory = /"bin_dir":"\/usr\/lib\/postgresql\/([\d.]+)\/bin"/.exec(
    envValue(template, 'SPILO_CONFIGURATION') ?? '',
  );
  return binDirectory?.[1] ?? envValue(template, 'PGVERSION');
}

/**
 * The version to tell pods. Spilo's upgrade script reads its target there, and telling them takes a roll, so a higher
 * one waits for the maintenance window. One below that of the data is never passed on.
 */
export function podVersion(
  cluster: ManagedCluster,
  config: Config,
  { existing, members, now }: { existing: PodTemplate | undefined; members: readonly Member[]; now: Date },
): string {
  const wanted = majorVersion(cluster, config);
  const told = versionOf(existing);
  if (!told || !members.some((member) => member.started)) return wanted;
  const running = runningVersion(members) ?? Number(told);
  const tooEarly = Number(wanted) > running && nextWindow(cluster, config, now) !== undefined;
  return Number(wanted) < running || tooEarly ? told : wanted;
}
