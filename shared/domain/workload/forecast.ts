import type { Effect } from '../../contract/jobs.ts';
import { nextWindow } from './maintenance.ts';
import { isTerminating } from './members.ts';
import { awaitsRestart } from './pending-restarts.ts';
import type { Situation } from './situation.ts';
import { versionWarning } from './upgrade.ts';
import { majorVersion, runningVersion } from './version.ts';

export function replacement(name: string, why: string): Effect {
  return { action: 'restart', kind: 'Pod', name, detail: `because ${why}`, event: 'PodReplaced', disruptive: true };
}

/** What all the steps ahead do to the pods, of which a real run takes one. Switchovers are left implied. */
export function forecast(situation: Situation): Effect[] {
  const { members, instances, outdated } = situation;
  const effects = members.flatMap((member): Effect[] => {
    const { name } = member;
    const why = outdated.get(name);
    if (why) return [replacement(name, why)];
    if (member.ordinal >= instances && !isTerminating(member))
      return [{ action: 'stop', kind: 'Pod', name, detail: `to scale down to ${instances}`, disruptive: true }];
    if (!awaitsRestart(member)) return [];
    const settings = Object.keys(member.report?.pending_restart_reason ?? {}).join(', ') || 'a setting';
    return [{ action: 'restart', kind: 'PostgreSQL', name, detail: `because ${settings} changed`, disruptive: true }];
  });
  return [...effects, ...upgradeAhead(situation)];
}

function upgradeAhead({ cluster, config, members, instances, now }: Situation): Effect[] {
  const running = runningVersion(members);
  const version = majorVersion(cluster, config);
  if (!running || running === Number(version) || instances === 0 || versionWarning(cluster, config, members)) return [];
  const window = nextWindow(cluster, config, now);
  const detail = `from ${running} to ${version}${window ? `, in the window at ${window.toISOString()}` : ''}`;
  return [{ action: 'upgrade', kind: 'PostgreSQL', name: cluster.name, detail, disruptive: true }];
}
