import pLimit from 'p-limit';
import { describeProblem } from '../../../../shared/contract/cluster.ts';
import type { ReconcileKind } from '../../../../shared/contract/jobs.ts';
import type { Holding } from '../../../../shared/domain/credentials/credential.ts';
import { done, type Outcome } from '../../../../shared/domain/outcome.ts';
import { foundExtras } from '../../../../shared/domain/roles/converge.ts';
import type { DesiredRoles } from '../../../../shared/domain/roles/model.ts';
import { whyNoSql } from '../../../../shared/domain/sql-access.ts';
import type { Server } from '../../../../shared/postgres/server.ts';
import type { Session } from '../../../../shared/postgres/session.ts';
import { encryptionOf } from '../../../../shared/postgres/verifier.ts';
import { withAccess, withCurrentAdmin } from '../../credentials/access.ts';
import { manifestFindings, outcomeOf } from '../../credentials/findings.ts';
import { readersOf, secretReaders } from '../../credentials/followers.ts';
import { loadRoles } from '../../credentials/load-roles.ts';
import { publishedOf } from '../../credentials/passwords.ts';
import { awaitedSecrets } from '../../credentials/read-secrets.ts';
import { type Settled, withSettled } from '../../credentials/settle.ts';
import type { Job, JobContext } from '../../job.ts';
import { oldLoginsOf } from '../password-rotation/retire.ts';
import { isRevoking } from '../password-rotation/revoke.ts';
import { syncDatabases } from './databases/index.ts';
import { applyRemovals } from './removals.ts';

const loginsAtOnce = 4;

/** Roles, their credentials, and then the databases. It also runs every `repair_period`, to undo changes made by hand. */
export const userInit: Job = {
  wakes: ['secret-sync', 'password-rotation', ...secretReaders],
  async run(context) {
    const unreachable = whyNoSql(context.cluster, context.config);
    if (unreachable) return done({ reason: 'NoServer', message: `no SQL is sent: ${unreachable}` });
    const desired = await loadRoles(context);
    return withAccess(context, desired, (server) =>
      server.withSession(server.database, (session) => converge(context, desired, server, session)),
    );
  },
};

async function converge(
  context: JobContext,
  desired: DesiredRoles,
  server: Server,
  session: Session,
): Promise<Outcome> {
  const settled = await withSettled(context, session, { desired }, async (result) => {
    await applyRemovals(result, withCurrentAdmin(server, result.holdings), desired);
    return result;
  });
  const { roles, secrets, usable, holdings } = settled;
  const current = withCurrentAdmin(server, holdings);
  const databases = await syncDatabases(context, current, session, { usable: new Set(usable.map(({ name }) => name)) });
  const distrusted = await refusedLogins(settled, current);
  const repaired =
    distrusted.size > 0 && (await withSettled(context, session, { desired, distrusted }, async (again) => again));

  const findings = [
    ...manifestFindings(desired),
    ...secrets.findings,
    ...roles.findings,
    ...(repaired ? repaired.roles.findings : []),
    ...awaitedSecrets(holdings),
    ...databases.problems.map((message) => ({ reason: 'DatabaseFailed', message })),
  ];
  return outcomeOf(findings, {
    warnings: [...desired.warnings.map(describeProblem), ...extrasFound(settled), ...databases.warnings],
    wake: followUps(settled, databases.created.length > 0),
    recheck: new Date(Date.now() + context.config.repair_period),
  });
}

/**
 * Where the verifiers cannot be read, only a login shows a password that was changed by hand. That is slow, so a run
 * that had users to add leaves it to the next.
 */
async function refusedLogins({ roles, holdings, written }: Settled, server: Server): Promise<Set<string>> {
  if (roles.session.superuser || roles.context.dryRun || written.length > 0) return new Set();
  const logins = publishedOf(holdings)
    .map(({ credential }) => credential)
    .filter(({ username, password }) => roles.own(username)?.attributes.login && !encryptionOf(password));
  const refused = await pLimit(loginsAtOnce).map(logins, (login) => server.refusesPassword(login));
  return new Set(logins.filter((_, index) => refused[index]).map(({ username }) => username));
}

function extrasFound({ roles, usable }: Settled): string[] {
  return usable.flatMap((role) => {
    const found = roles.own(role.name);
    const extras = found ? foundExtras(role, found, roles.catalog) : [];
    return extras.length > 0
      ? [`role ${JSON.stringify(role.name)} keeps what pgherd did not grant: ${extras.join(', ')}`]
      : [];
  });
}

/** A failover can lose the retirement of a login, or a revocation, and leave that login working. */
function hasLostRetirement(settled: Settled, holding: Holding): boolean {
  const looksPublished = oldLoginsOf(settled, holding).some(({ marker }) => marker?.credential === 'published');
  return looksPublished || isRevoking(settled.roles, holding);
}

function followUps(settled: Settled, newDatabases: boolean): ReconcileKind[] {
  const { roles, holdings, written } = settled;
  const created = holdings.filter(({ user }) => roles.created.has(user.name));
  const wake = new Set(readersOf([...written, ...created]));
  if (written.length > 0) wake.add('secret-sync').add('password-rotation');
  if (holdings.some((holding) => hasLostRetirement(settled, holding))) wake.add('password-rotation');
  if (newDatabases) wake.add('pooler').add('streams');
  return [...wake];
}
