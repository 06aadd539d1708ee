import { type DesiredDatabase, hasContents } from '../../../../../shared/domain/databases/desired.ts';
import { type Contents, newContents, type ObservedServer } from '../../../../../shared/domain/databases/observed.ts';
import {
  type Claimant,
  type Findings,
  mergeFindings,
  mergePlans,
} from '../../../../../shared/domain/databases/plan.ts';
import { planDatabase } from '../../../../../shared/domain/databases/plan-database.ts';
import { missingExtensions, planExtensions } from '../../../../../shared/domain/databases/plan-extensions.ts';
import { planSchemas } from '../../../../../shared/domain/databases/plan-schemas.ts';
import { readContents, readInstallFacts } from '../../../../../shared/postgres/database-catalog.ts';
import type { Server } from '../../../../../shared/postgres/server.ts';
import type { Session } from '../../../../../shared/postgres/session.ts';
import type { JobContext } from '../../../job.ts';
import { applyPlan } from '../../../sql/each-database.ts';

interface Setting {
  context: JobContext;
  server: Server;
  /** In the server's maintenance database, and shared by all databases. */
  session: Session;
  observed: ObservedServer;
  claimant: Claimant;
}

export async function syncDatabase(setting: Setting, desired: DesiredDatabase): Promise<Findings> {
  const { context, server, observed, claimant } = setting;
  const { perform, dryRun } = context;
  const { owner, create, settings } = planDatabase(desired, observed, claimant);

  async function syncContents(session: Session, contents: Contents): Promise<Findings> {
    const missing = missingExtensions(desired, contents);
    const facts = missing.length > 0 ? await readInstallFacts(session, missing) : { available: [], lookalikes: [] };
    const plans = [
      planSchemas(desired, contents, claimant.usable),
      planExtensions({ desired, owner, contents, facts }),
    ];
    return applyPlan(session, perform, mergePlans(plans));
  }

  if (create) {
    // On a connection of its own, so that several are copied at once.
    const creation = await server.withSession(server.database, (session) => applyPlan(session, perform, create));
    if (creation.failed) return creation;
  }
  const outside = await applyPlan(setting.session, perform, settings);
  // Nothing is done inside a database that could not be marked as this manifest's.
  if (outside.failed || !hasContents(desired)) return outside;

  const relationsIn = desired.grantOnExisting ? (desired.prepared?.schemas ?? []).map(({ name }) => name) : [];
  const inside =
    create && dryRun
      ? await syncContents(setting.session, newContents)
      : await server.withSession(desired.name, async (own) => syncContents(own, await readContents(own, relationsIn)));
  return mergeFindings([outside, inside]);
}
