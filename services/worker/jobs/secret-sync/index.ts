import pLimit from 'p-limit';
import { describeProblem } from '../../../../shared/contract/cluster.ts';
import type { Holding } from '../../../../shared/domain/credentials/credential.ts';
import { firstCredential } from '../../../../shared/domain/credentials/schedule.ts';
import { buildSecret } from '../../../../shared/domain/credentials/secret.ts';
import { isUser, type User } from '../../../../shared/domain/roles/model.ts';
import { whyNoSql } from '../../../../shared/domain/sql-access.ts';
import { allFinished } from '../../../../shared/kube/children.ts';
import { resources } from '../../../../shared/kube/resources.ts';
import { needsConsent } from '../../credentials/copies.ts';
import { manifestFindings, outcomeOf } from '../../credentials/findings.ts';
import { readersOf, secretReaders } from '../../credentials/followers.ts';
import { loadRoles } from '../../credentials/load-roles.ts';
import { awaitedSecrets, readSecrets, requestsAtOnce } from '../../credentials/read-secrets.ts';
import type { Job, JobContext } from '../../job.ts';
import { tidyStrays } from './strays.ts';
import { SecretSync } from './sync.ts';

/**
 * Keeps everything about the users' Secrets but the credential: metadata, derived keys and copies. It makes up a
 * password only where there is no server that would have to have it first.
 */
export const secretSync: Job = {
  wakes: secretReaders,
  async run(context) {
    const desired = await loadRoles(context, { teams: false });
    const users = desired.roles.filter(isUser);
    const warnings = desired.warnings.map(describeProblem);
    if (await createUnseen(context, users)) {
      const created = users.filter(({ origin }) => origin !== 'system').map((user) => ({ user }));
      return outcomeOf(manifestFindings(desired), { warnings, wake: readersOf(created) });
    }

    const { holdings, strays, findings } = await readSecrets(context, users);
    const sync = new SecretSync(context);
    const inTurn = pLimit(requestsAtOnce);
    await allFinished(holdings.map((holding) => inTurn(() => sync.run(holding))));
    await tidyStrays(context, desired, holdings, strays);

    // No event tells of a namespace that withdraws its consent, and a wake-up from user-init may get lost.
    const lookAgain = users.some(({ credential }) => credential.copyTo.length > 0) || sync.findings.length > 0;
    const controlled = holdings.flatMap(describeController);
    return outcomeOf([...manifestFindings(desired), ...findings, ...sync.findings, ...awaitedSecrets(holdings)], {
      ...(controlled.length > 0 && { reason: 'ForeignOwner', message: controlled.join('; ') }),
      warnings: [...warnings, ...controlled, ...holdings.flatMap(describeLineBreak)],
      wake: readersOf(sync.filled),
      recheck: lookAgain ? new Date(Date.now() + context.config.repair_period) : undefined,
    });
  },
};

/**
 * A new cluster without a server most likely has no Secret yet, so they are created without a look. False if that does
 * not apply, or if any write was refused.
 */
async function createUnseen(context: JobContext, users: readonly User[]): Promise<boolean> {
  const { cluster, config, children, now, isNew } = context;
  const plain = users.every(
    ({ credential }) => credential.source.type !== 'existing' && credential.copyTo.length === 0,
  );
  if (!isNew || !plain || !whyNoSql(cluster, config)) return false;
  if (users.some((user) => needsConsent(context, user))) return false;

  const inTurn = pLimit(requestsAtOnce);
  const create = (user: User) => {
    const holding = { user, live: undefined, published: undefined };
    return children.apply(
      resources.Secret,
      buildSecret(context, holding, firstCredential(cluster, user, now)),
      undefined,
    );
  };
  const results = await Promise.allSettled(users.map((user) => inTurn(() => create(user))));
  return results.every(({ status }) => status === 'fulfilled');
}

function describeController({ user: { credential }, keptBy }: Holding): string[] {
  if (!keptBy || credential.source.type === 'existing') return [];
  return [
    `the Secret ${credential.secret.name} is controlled by ${keptBy}, so it is only read; name it in existingSecret`,
  ];
}

/** `echo` without `-n` is the usual cause. Applications read the same bytes, so the password is used as it is. */
function describeLineBreak({ user, published }: Holding): string[] {
  return published?.password.endsWith('\n')
    ? [`the password of ${JSON.stringify(user.name)} ends in a line break`]
    : [];
}
