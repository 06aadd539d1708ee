import type { Member } from './members.ts';
import { isCaughtUp, isSynchronous } from './members.ts';

/** The one thing to do to a running cluster next. The run after it looks again. */
export type Step =
  | { action: 'replace'; member: Member; why: string }
  | { action: 'restart'; member: Member; why: string; mark: string }
  | { action: 'switch over'; member: Member; candidate: Member; why: string }
  | { action: 'upgrade'; member: Member; version: string }
  | Wait;

export interface Wait {
  action: 'wait';
  reason: string;
  message: string;
  /** When it is known. */
  until?: Date;
  /** A person has to act. */
  stalled?: boolean;
}

export function wait(reason: string, message: string, extras: Pick<Wait, 'until' | 'stalled'> = {}): Wait {
  return { action: 'wait', reason, message, ...extras };
}

/** The replicas that Patroni would promote without loss, best first. */
export function candidates(members: readonly Member[], synchronousMode: boolean): Member[] {
  return members
    .filter((member) => !member.leads && isCaughtUp(member) && (!synchronousMode || isSynchronous(member)))
    .sort((a, b) => Number(a.onCordonedNode) - Number(b.onCordonedNode) || (a.lagBytes ?? 0) - (b.lagBytes ?? 0));
}

export function switchOver(leader: Member, candidate: Member | undefined, why: string, wanted = 'replica'): Step {
  if (candidate) return { action: 'switch over', member: leader, candidate, why };
  return wait('NoCandidate', `${leader.name} must hand over because ${why}, but no ${wanted} is ready to take over`);
}
