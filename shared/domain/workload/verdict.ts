import type { StatusDetails } from '../../contract/status-details.ts';
import { done, type Outcome, stalled, waiting } from '../outcome.ts';
import { timestamp } from '../status.ts';
import { isTerminating, leaderOf, memberStatus, takesWrites } from './members.ts';
import { awaitsRestart } from './pending-restarts.ts';
import { type Situation, waitedMs } from './situation.ts';
import type { Step, Wait } from './steps.ts';
import type { PatroniStore } from './store.ts';
import { versionWarning } from './upgrade.ts';

const slowestPollMs = 30_000;

/** How the job ends, after `step` has been taken. */
export function verdict(
  situation: Situation,
  step: Step | undefined,
  store: PatroniStore,
  warnings: string[],
): Outcome {
  const { instances, ledger, now } = situation;
  const extras = { details: detailsOf(situation), warnings: [...warnings, ...warningsOf(situation, step)] };
  if (!step) {
    // A member may yet turn out to need a restart, and with etcd no event would tell.
    const spreadBy = ledger && new Date(ledger.spreadBy);
    return done({ ...extras, recheck: spreadBy && spreadBy > now ? spreadBy : undefined });
  }

  // That may be days away, and tools that wait for a rollout should not wait for it.
  if (step.action === 'wait' && step.reason === 'OutsideMaintenanceWindow') {
    return done({ ...extras, reason: step.reason, message: step.message, recheck: step.until });
  }

  const serving = instances === 0 || isServing(situation, store);
  if (step.action !== 'wait') return { state: 'waiting', ...progress(step), ...extras, serving, recheck: now };
  const { reason, message } = inContext(step, situation);
  const recheck = step.until ?? new Date(now.getTime() + pollMs(situation, step));
  return (step.stalled ? stalled : waiting)(reason, message, { ...extras, serving, recheck });
}

/** Pod events wake the job too. Polling is for what only Patroni knows, and slows down as the wait grows long. */
function pollMs(situation: Situation, step: Wait): number {
  const patientMs = Math.max(waitedMs(situation) / 20, situation.config.patroni_api_check_interval);
  return step.stalled ? slowestPollMs : Math.min(patientMs, slowestPollMs);
}

function isServing({ members }: Situation, store: PatroniStore): boolean {
  const leader = leaderOf(members);
  // Where Patroni fills in the Service's address itself, the pod's readiness plays no part.
  return leader?.working === true && !isTerminating(leader) && (leader.ready || store !== 'configmaps');
}

function progress(step: Exclude<Step, Wait>): Pick<Outcome, 'reason' | 'message'> {
  const { name } = step.member;
  switch (step.action) {
    case 'replace':
      return { reason: 'Rolling', message: `replacing pod ${name} because ${step.why}` };
    case 'restart':
      return { reason: 'Restarting', message: `restarting PostgreSQL in ${name} because ${step.why}` };
    case 'switch over':
      return { reason: 'SwitchingOver', message: `${name} hands over to ${step.candidate.name} because ${step.why}` };
    case 'upgrade':
      return { reason: 'Upgrading', message: `upgrading to PostgreSQL ${step.version} in ${name}` };
  }
}

function inContext(step: Wait, { outdated }: Situation): Wait {
  if (outdated.size === 0) return step;
  const passing = ['Starting', 'Stopping'].includes(step.reason);
  const message = `${step.message}; still to be replaced: ${[...outdated.keys()].join(', ')}`;
  return { ...step, reason: passing ? 'Rolling' : step.reason, message };
}

function detailsOf({ cluster, members, ledger, now }: Situation): StatusDetails {
  if (members.length === 0) return {};
  const leader = leaderOf(members);
  const request = ledger?.switchover;
  const leaderless = !leader && members.some(({ started }) => started);
  return {
    primary: takesWrites(leader?.report) ? leader?.name : undefined,
    members: members.map(memberStatus),
    noLeaderSince: leaderless ? (cluster.status.noLeaderSince ?? timestamp(now)) : undefined,
    switchover: request && { request: request.request, state: request.state, message: request.message },
  };
}

function warningsOf({ cluster, config, members, ledger }: Situation, step: Step | undefined): string[] {
  const request = ledger?.switchover;
  const unrestarted = step ? [] : members.filter(awaitsRestart);
  return [
    versionWarning(cluster, config, members),
    request?.state === 'refused' && `the switchover "${request.request}" was refused: ${request.message}`,
    ...unrestarted.map(({ name }) => `Patroni in ${name} still asks for a restart after having had one`),
  ].filter((warning) => typeof warning === 'string');
}
