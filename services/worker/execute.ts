import type { Effect } from '../../shared/contract/jobs.ts';
import { type Outcome, Stalled, stalled } from '../../shared/domain/outcome.ts';
import type { Perform } from '../../shared/kube/children.ts';
import { hasStatus, isConflict } from '../../shared/kube/errors.ts';
import { messageOf } from '../../shared/runtime/retry.ts';

/** An outcome, or the error that took its place. */
export type Ending = Omit<Outcome, 'state'> & { state: Outcome['state'] | 'failed' };

export interface Execution {
  /** Undefined if there was nothing for the job to do, not even to report. */
  ending: Ending | undefined;
  effects: Effect[];
  /** Some attempt ended without an outcome, which may have held jobs to wake. */
  interrupted: boolean;
}

const maxConflicts = 5;

/** Runs a job's body, again at once after a conflict, and collects its effects. It never throws. */
export async function execute(
  body: (perform: Perform, effects: readonly Effect[], conflicts: number) => Promise<Outcome | undefined>,
  dryRun = false,
): Promise<Execution> {
  const effects: Effect[] = [];
  // A write whose answer was lost has left no effect here, and may have been made all the same.
  let tried = false;
  const perform: Perform = async (made, action) => {
    tried = true;
    const result = dryRun ? undefined : await action();
    for (const effect of [made].flat()) effects.push(effect);
    return result;
  };
  for (let conflicts = 0; ; conflicts++) {
    try {
      return {
        ending: await body(perform, effects, conflicts),
        effects,
        interrupted: conflicts > 0 && effects.length > 0,
      };
    } catch (error) {
      if (!isConflict(error) || conflicts === maxConflicts)
        return { ending: endingOf(error), effects, interrupted: tried };
    }
  }
}

function endingOf(error: unknown): Ending {
  if (error instanceof Stalled) return stalled(error.reason, error.message);
  // RBAC, a quota, an admission rule or validation: nothing that time alone will change.
  if (hasStatus(error, 400, 403, 413, 422)) return stalled(error.reason, error.message);
  if (hasStatus(error, 500) && error.message.includes('failed to create typed patch object'))
    return stalled('Invalid', error.message);
  return { state: 'failed', reason: 'Error', message: messageOf(error) };
}
