import pLimit from 'p-limit';
import type { Effect } from '../../../../shared/contract/jobs.ts';
import type { Holding } from '../../../../shared/domain/credentials/credential.ts';
import { rotationRequests } from '../../../../shared/domain/credentials/requests.ts';
import { nextRotationOf, rotationCause, whyFixed } from '../../../../shared/domain/credentials/schedule.ts';
import { buildSecret } from '../../../../shared/domain/credentials/secret.ts';
import { done, type Outcome } from '../../../../shared/domain/outcome.ts';
import { type DesiredRoles, isUser, type Origin } from '../../../../shared/domain/roles/model.ts';
import { whyNoSql } from '../../../../shared/domain/sql-access.ts';
import { allFinished } from '../../../../shared/kube/children.ts';
import { resources } from '../../../../shared/kube/resources.ts';
import type { Server } from '../../../../shared/postgres/server.ts';
import { withAccess, withCurrentAdmin } from '../../credentials/access.ts';
import { outcomeOf } from '../../credentials/findings.ts';
import { readersOf, secretReaders } from '../../credentials/followers.ts';
import { loadRoles } from '../../credentials/load-roles.ts';
import { readSecrets, requestsAtOnce } from '../../credentials/read-secrets.ts';
import { type Settled, type SettleOptions, withSettled } from '../../credentials/settle.ts';
import type { Job, JobContext } from '../../job.ts';
import { describeOldLogins, describeOriginalPasswords, strayRequests, userStatus } from './report.ts';
import { oldLoginsOf, prepareSuccession, retireLogins } from './retire.ts';
import { isRevoking } from './revoke.ts';
import { dueDates, earliest, oldLoginDates } from './timer.ts';

/** Rotates what is due or asked for, retires replaced logins, and reports the users in the status. */
export const passwordRotation: Job = {
  wakes: ['secret-sync', 'user-init', ...secretReaders],
  async run(context) {
    const { cluster, config } = context;
    const refusal = whyNoSql(cluster, config);
    const idle = { reason: 'NoServer', message: `nothing is rotated: ${refusal}` };
    if (refusal && rotationRequests(cluster.annotations).length === 0) return done({ ...idle, details: {} });

    const desired = await loadRoles(context, { teams: false });
    const { holdings } = await readSecrets(context, desired.roles.filter(isUser));
    const details = () => ({
      users: [
        ...holdings.map((one) => userStatus(cluster, one, { refusal })),
        ...strayRequests(cluster, desired, holdings),
      ],
    });
    if (refusal) return done({ ...idle, details: details() });

    if (context.dryRun) await context.perform(restartsAhead(context, holdings), async () => {});
    const dated = await writeDates(context, holdings);
    const wake = dated ? (['secret-sync'] as const) : [];
    // A Secret that was swapped for another has forgotten its past, but the status has not.
    const hadLogins = new Set(
      cluster.status.users?.flatMap(({ name, login, oldLogins }) => (login || oldLogins ? [name] : [])),
    );
    const concerns = (holding: Holding) => hadLogins.has(holding.user.name) || needsServer(context, holding);
    if (!holdings.some(concerns)) return done({ details: details(), wake, recheck: earliest(dueDates(holdings)) });

    const outcome = await withAccess(context, desired, (server) => {
      const rotate: SettleOptions['rotate'] = (roles, due) => prepareSuccession(roles, server, due);
      return server.withSession(server.database, (session) =>
        withSettled(context, session, { desired, concerns, rotate }, (settled) => finish(settled, server, desired)),
      );
    });
    return { ...outcome, wake: [...new Set([...wake, ...(outcome.wake ?? [])])] };
  },
};

/** Other jobs restart the pods that read a password, but in a dry run they never see the new one. */
function restartsAhead({ cluster, now }: JobContext, holdings: readonly Holding[]): Effect[] {
  const readers: Partial<Record<Origin, string>> = { system: 'StatefulSet', pooler: 'Pooler' };
  return holdings.flatMap((holding) => {
    const kind = readers[holding.user.origin];
    if (!kind || !rotationCause(cluster, holding, now)) return [];
    const detail = `because the password of ${holding.user.name} is due for rotation`;
    return [{ action: 'restart', kind, name: cluster.name, detail, disruptive: true }];
  });
}

/** Only a user who is due, or who may have old logins, is worth a connection. */
function needsServer({ cluster, now }: JobContext, holding: Holding): boolean {
  const { user, published } = holding;
  if (!published) return false;
  const hasPast =
    published.rotatedAt !== undefined || published.username !== user.name || published.nextRotation === '';
  return hasPast || user.credential.rotation.mode === 'dated' || rotationCause(cluster, holding, now) !== undefined;
}

/** Gives a date to the Secrets that lack one, or whose interval has shrunk. True if there were any. */
async function writeDates(context: JobContext, holdings: readonly Holding[]): Promise<boolean> {
  const { cluster, children, now } = context;
  const inTurn = pLimit(requestsAtOnce);
  const writes = holdings.flatMap((holding) => {
    const { user, live, published } = holding;
    if (!live || !published || whyFixed(holding) || rotationCause(cluster, holding, now)) return [];
    const credential = { ...published, nextRotation: nextRotationOf(user, published, now) };
    if (credential.nextRotation === published.nextRotation) return [];
    holding.published = credential;
    return [inTurn(() => children.apply(resources.Secret, buildSecret(context, holding, credential), live))];
  });
  return (await allFinished(writes)).length > 0;
}

async function finish(settled: Settled, server: Server, desired: DesiredRoles): Promise<Outcome> {
  const { roles, secrets, holdings, written } = settled;
  const { cluster, config } = roles.context;
  const { connections, warnings, revoked } = await retireLogins(settled, withCurrentAdmin(server, holdings));
  const old = new Map(holdings.map((holding) => [holding, oldLoginsOf(settled, holding)]));
  const allOld = [...old.values()].flat();
  const users = secrets.holdings.map((holding) =>
    userStatus(cluster, holding, {
      revoking: isRevoking(roles, holding),
      oldLogins: describeOldLogins(old.get(holding) ?? [], connections),
    }),
  );

  const wake = readersOf(written);
  if (written.length > 0) wake.push('secret-sync');
  // Until its sessions ended, whoever had the leaked password could set another.
  if (revoked) wake.push('user-init');
  return outcomeOf(roles.findings, {
    details: { users: [...users, ...strayRequests(cluster, desired, secrets.holdings)] },
    warnings: [...warnings, ...describeOriginalPasswords(allOld)],
    wake,
    recheck: earliest([...dueDates(secrets.holdings), ...oldLoginDates(allOld, connections, config.repair_period)]),
  });
}
