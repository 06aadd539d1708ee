import pLimit from 'p-limit';
import { z } from 'zod';
import { type Findings, mergeFindings, type Plan } from '../../../shared/domain/databases/plan.ts';
import { describeFailure } from '../../../shared/domain/sql.ts';
import type { Perform } from '../../../shared/kube/children.ts';
import { applyChanges } from '../../../shared/postgres/changes.ts';
import type { Session } from '../../../shared/postgres/session.ts';
import { messageOf } from '../../../shared/runtime/retry.ts';

/** Each takes one of the server's connections. */
const databasesAtOnce = 4;

/** The databases that accept connections, `template1` included. */
export function listDatabases(session: Session): Promise<{ name: string }[]> {
  // A limit of -2 marks a database whose DROP was interrupted.
  const query = 'SELECT datname AS name FROM pg_database WHERE datallowconn AND datconnlimit <> -2 ORDER BY oid';
  return session.query(z.object({ name: z.string() }), query);
}

/**
 * Runs `work` for several databases at once. An error becomes a problem of that database alone, since its owner can
 * close it to connections, make it read-only or hold its locks.
 */
export async function forEachDatabase<D extends { name: string }>(
  databases: readonly D[],
  work: (database: D) => Promise<Findings>,
): Promise<Findings> {
  const findings = await pLimit(databasesAtOnce).map(databases, (database) =>
    work(database).catch((error) => ({ problems: [`database ${database.name}: ${messageOf(error)}`] })),
  );
  return mergeFindings(findings);
}

/** Makes a plan's changes. Those that the server refuses are added to its problems. */
export async function applyPlan(session: Session, perform: Perform, { changes, problems, warnings }: Plan) {
  const failures = await applyChanges(session, perform, changes);
  return { problems: [...problems, ...failures.map(describeFailure)], warnings, failed: failures.length > 0 };
}
