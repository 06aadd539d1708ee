import { nextWindow } from './maintenance.ts';
import { isSynchronous, leaderOf } from './members.ts';
import { findObstacle } from './obstacle.ts';
import { awaitsRestart, planRestart, settingsReadBy } from './pending-restarts.ts';
import { isWhole, planRepair, planRoll } from './roll.ts';
import { planScaleDown } from './scale.ts';
import type { Situation } from './situation.ts';
import { runsAsStandby } from './standby.ts';
import { type Step, type Wait, wait } from './steps.ts';
import { planLeaveNode, planRequest } from './switchover.ts';
import { planUpgrade } from './upgrade.ts';

/** Longer than a failover takes with Patroni's usual timings. */
const leaderlessMs = 2 * 60_000;

/** The most urgent thing that can be done now; else what is being waited for; else undefined, when all is well. */
export function nextStep(situation: Situation): Step | undefined {
  const { cluster, config, now, members, instances, settings, ledger } = situation;
  if (instances === 0) return findObstacle(situation);
  // In a standby cluster Patroni picks no synchronous replica.
  const synchronousMode = Boolean(settings?.synchronous_mode) && !runsAsStandby(settings);
  const roll = { ...situation, synchronousMode, leaderless: isLeaderless(situation) };
  const steps = [
    planRepair(roll),
    planScaleDown(members, instances, synchronousMode),
    planRequest(ledger?.switchover, members, synchronousMode),
    planRoll(roll),
    planLeaveNode(members, synchronousMode, nextWindow(cluster, config, now)),
    planInPlace(situation),
    synchronousMode ? awaitSynchronousReplica(situation) : undefined,
  ].filter((step) => step !== undefined);

  const action = steps.find((step) => step.action !== 'wait');
  if (action) return holdBack(action, situation) ?? action;
  const obstacle = findObstacle(situation);
  // That a surplus pod is still there says less than why it is.
  return obstacle?.reason === 'ScalingDown' ? (steps[0] ?? obstacle) : (obstacle ?? steps[0]);
}

/** Restarts and upgrades happen inside the pods, and are wasted on pods that are about to be replaced. */
function planInPlace({ cluster, config, now, members, instances, outdated, ledger }: Situation): Step | undefined {
  if (!isWhole(members, instances) || outdated.size > 0 || !ledger) return undefined;
  const until = settingsReadBy(members, new Date(ledger.spreadBy));
  // The primary sees new settings first. Going by that alone would restart it before its replicas.
  if (members.some(awaitsRestart) && until > now) {
    return wait('ApplyingSettings', 'waiting for every member to read the new settings', { until });
  }
  return planRestart(members, ledger.digest, now) ?? planUpgrade(cluster, config, members, now);
}

/** No pod changes when Patroni picks one, so only polling keeps the members' roles in the status true. */
function awaitSynchronousReplica({ members }: Situation): Wait | undefined {
  if (members.length < 2 || members.some(isSynchronous)) return undefined;
  return wait('Starting', 'waiting for Patroni to pick a synchronous replica');
}

function holdBack(step: Step, { topology, notReplaceable }: Situation): Wait | undefined {
  if (topology?.pause) return wait('PatroniPaused', `Patroni is paused; pgherd will ${step.action} once it is resumed`);
  return step.action === 'replace' && notReplaceable ? wait('Rolling', notReplaceable) : undefined;
}

/** Silence from Patroni may be pgherd's own network trouble, so then the role label must agree. */
function isLeaderless({ cluster, config, members, topology, now }: Situation): boolean {
  const labelled = members.some(({ pod }) => pod.metadata.labels?.[config.pod_role_label] === 'master');
  if (leaderOf(members) || (!topology && labelled)) return false;
  return now.getTime() - Date.parse(cluster.status.noLeaderSince ?? '') > leaderlessMs;
}
