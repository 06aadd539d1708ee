import type { Ledger, SwitchoverRecord } from './ledger.ts';
import { leaderOf, type Member } from './members.ts';
import { candidates, type Step, switchOver, wait } from './steps.ts';

export interface RequestFacts {
  /** The annotation's value: `<token>` or `<token>/<candidate>`. */
  request: string | undefined;
  ledger: Ledger | undefined;
  members: readonly Member[];
  instances: number;
  /** How long a request may wait for a candidate. */
  patienceMs: number;
  now: Date;
}

const candidateOf = (request: string) => request.split('/').slice(1).at(-1) || undefined;

function hasArrived(leader: Member, { request, from }: Pick<SwitchoverRecord, 'request' | 'from'>): boolean {
  const named = candidateOf(request);
  return named ? leader.name === named : leader.name !== from;
}

/** Where a requested switchover stands. It is noted before it is tried, so that a repeated run can tell it was done. */
export function trackRequest(facts: RequestFacts): SwitchoverRecord | undefined {
  const { request, ledger, members, now } = facts;
  const known = ledger?.switchover;
  if (!request) return undefined;
  const leader = leaderOf(members);
  if (known?.request === request && (known.state !== 'pending' || !leader)) return known;
  if (ledger && !leader) return known;

  const fresh = { request, from: leader?.name ?? '', since: now.toISOString() };
  const record = known?.request === request ? known : fresh;
  const outcome = (state: SwitchoverRecord['state'], message: string) => ({ ...record, state, message });
  if (!ledger || !leader) return outcome('done', 'the request is older than the cluster');

  if (hasArrived(leader, record)) return outcome(leader.working ? 'done' : 'pending', `${leader.name} leads`);
  const named = candidateOf(request);
  if (facts.instances < 2) return outcome('refused', 'the cluster has no replica');
  if (named && !members.some(({ name }) => name === named)) return outcome('refused', `${named} is not a member`);
  if (now.getTime() - Date.parse(record.since) > facts.patienceMs) {
    return outcome('refused', `${named ?? 'a replica'} did not become ready to take over in time`);
  }
  return outcome('pending', '');
}

export function planRequest(record: SwitchoverRecord | undefined, members: readonly Member[], synchronous: boolean) {
  const leader = leaderOf(members);
  // The record lags behind when Patroni could not store its successor.
  if (record?.state !== 'pending' || !leader?.working || hasArrived(leader, record)) return undefined;
  const named = candidateOf(record.request);
  const candidate = candidates(members, synchronous).find(({ name }) => name === (named ?? name));
  return switchOver(leader, candidate, 'a switchover was requested', named && `replica named ${named}`);
}

/** Moves the leader off a cordoned node, since its disruption budget would block the drain. */
export function planLeaveNode(
  members: readonly Member[],
  synchronous: boolean,
  notBefore: Date | undefined,
): Step | undefined {
  const leader = leaderOf(members);
  if (!leader?.onCordonedNode || members.length < 2) return undefined;
  const why = `its node ${leader.pod.spec?.nodeName} is cordoned`;
  if (notBefore) {
    const message = `${leader.name} hands over in the next maintenance window because ${why}`;
    return wait('OutsideMaintenanceWindow', message, { until: notBefore });
  }
  const candidate = candidates(members, synchronous).find((member) => !member.onCordonedNode);
  return switchOver(leader, candidate, why, 'replica on another node');
}
