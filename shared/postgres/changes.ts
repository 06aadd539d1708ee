import type { Effect } from '../contract/jobs.ts';
import { effectOf, type SqlChange, type SqlFailure } from '../domain/sql.ts';
import { textProblem } from '../domain/sql-names.ts';
import { isStatementError, type Session } from './session.ts';

type Perform = (effects: readonly Effect[], action: () => Promise<void>) => Promise<unknown>;

/** Each changed object takes a slot in the server's lock table until the batch commits. */
const batchSize = 200;

function inBatches<C extends SqlChange>(changes: readonly C[]): C[][] {
  const batches: C[][] = [];
  for (const change of changes) {
    const last = batches.at(-1);
    if (last && last.length < batchSize && !change.alone && !last[0]?.alone) last.push(change);
    else batches.push([change]);
  }
  return batches;
}

/**
 * Applies the changes in order, many to a round trip, and returns those that the server refused. A refusal rolls its
 * batch back, so the batch is halved until the culprit stands alone. Trouble with the server itself is thrown.
 */
export async function applyChanges<C extends SqlChange>(
  session: Session,
  perform: Perform,
  changes: readonly C[],
): Promise<SqlFailure<C>[]> {
  const failures: SqlFailure<C>[] = [];

  async function apply(batch: C[]): Promise<void> {
    try {
      await perform(batch.map(effectOf), () => session.execute(batch.flatMap(({ statements }) => statements)));
    } catch (error) {
      if (!isStatementError(error)) throw error;
      if (batch.length === 1) {
        failures.push(...batch.map((change) => ({ change, code: error.code, message: error.message })));
        return;
      }
      const half = Math.ceil(batch.length / 2);
      await apply(batch.slice(0, half));
      await apply(batch.slice(half));
    }
  }

  const sendable = changes.filter((change) => {
    const problem = textProblem(change.statements.join());
    if (problem) failures.push({ change, code: undefined, message: `the text ${problem}` });
    return !problem && change.statements.length > 0;
  });
  for (const batch of inBatches(sendable)) await apply(batch);
  return failures;
}
