import { describeProblem } from '../../../../../shared/contract/cluster.ts';
import { conditionTypes } from '../../../../../shared/contract/jobs.ts';
import { ownerKey } from '../../../../../shared/domain/apply-plan.ts';
import { desiredDatabases } from '../../../../../shared/domain/databases/desired.ts';
import { type Findings, mergeFindings, mergePlans } from '../../../../../shared/domain/databases/plan.ts';
import { databaseRefusal, planMemberships } from '../../../../../shared/domain/databases/plan-database.ts';
import { creatorsOf } from '../../../../../shared/domain/databases/privileges.ts';
import { done } from '../../../../../shared/domain/outcome.ts';
import { driftRepaired } from '../../../../../shared/domain/roles/converge.ts';
import { nameProblem } from '../../../../../shared/domain/sql-names.ts';
import type { Perform } from '../../../../../shared/kube/children.ts';
import { readDatabases } from '../../../../../shared/postgres/database-catalog.ts';
import type { Server } from '../../../../../shared/postgres/server.ts';
import type { Session } from '../../../../../shared/postgres/session.ts';
import type { JobContext } from '../../../job.ts';
import { applyPlan, forEachDatabase } from '../../../sql/each-database.ts';
import { syncDatabase } from './sync-database.ts';

/** Once this generation of the manifest has been converged, any further change undoes one made by hand. */
function reportingDrift({ cluster, perform }: JobContext): Perform {
  const last = cluster.status.conditions?.find(({ type }) => type === conditionTypes['user-init']);
  if (last?.reason !== done().reason || last.observedGeneration !== cluster.generation) return perform;
  return (effects, action) =>
    perform(
      [effects].flat().map((effect) => ({ ...effect, event: driftRepaired })),
      action,
    );
}

/** Converges the databases, once the roles in `usable` exist. One that fails holds up no other. */
export async function syncDatabases(
  context: JobContext,
  server: Server,
  session: Session,
  { usable }: { usable: ReadonlySet<string> },
): Promise<Findings & { created: string[] }> {
  const { cluster, config, perform } = context;
  const { databases, ...judged } = desiredDatabases(cluster, config);
  const problems = judged.problems.map(describeProblem);
  if (databases.length === 0) return { problems, warnings: [], created: [] };

  const names = databases.map(({ name }) => name);
  const roles = databases.flatMap((one) => [one.owner ?? [], one.connect?.listed ?? [], creatorsOf(one)].flat());
  const observed = await readDatabases(
    session,
    names,
    [...new Set(roles)].filter((role) => !nameProblem(role)),
  );
  const claimant = { manager: cluster.kind === 'ExternalPostgres' ? ownerKey(cluster) : undefined, usable };
  const accepted = databases.filter((desired) => {
    const refusal = databaseRefusal(desired, observed, claimant);
    if (refusal) problems.push(refusal);
    return !refusal;
  });

  const joined = await applyPlan(
    session,
    perform,
    mergePlans([{ changes: planMemberships(accepted, observed, claimant) }]),
  );
  const setting = { context: { ...context, perform: reportingDrift(context) }, server, session, observed, claimant };
  const synced = await forEachDatabase(accepted, (desired) => syncDatabase(setting, desired));
  const created = accepted.map(({ name }) => name).filter((name) => !observed.databases.has(name));
  return { ...mergeFindings([{ problems }, joined, synced]), created };
}
