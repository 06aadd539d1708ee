import pLimit from 'p-limit';
import type { Live, Secret } from '../../../shared/contract/objects.ts';
import { type Assignment, type Holding, sameLogin } from '../../../shared/domain/credentials/credential.ts';
import { holdingOf } from '../../../shared/domain/credentials/holding.ts';
import { buildPending, maxPending, unfinishedReplacements } from '../../../shared/domain/credentials/pending.ts';
import { buildSecret, passwordRevision } from '../../../shared/domain/credentials/secret.ts';
import { Stalled } from '../../../shared/domain/outcome.ts';
import { allFinished } from '../../../shared/kube/children.ts';
import { isConflict, isUndecided } from '../../../shared/kube/errors.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { messageOf } from '../../../shared/runtime/retry.ts';
import type { JobContext } from '../job.ts';
import { makeWork, publishedOf } from './passwords.ts';
import { aboutSecret, requestsAtOnce } from './read-secrets.ts';
import type { ServerRoles } from './server-roles.ts';

const maxConflicts = 3;

function chunksOf<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}

function writeSecret(context: JobContext, { holding, credential }: Assignment) {
  const { user, live, published } = holding;
  const disruptive = user.origin === 'system' || undefined;
  const revision = disruptive && passwordRevision(live, credential.password, context.now);
  const effect = published && {
    action: 'rotate',
    detail: `login ${credential.username}`,
    event: 'Rotated',
    disruptive,
  };
  const desired = buildSecret(context, holding, credential, { revision });
  return context.children.apply(resources.Secret, desired, live, { effect });
}

/** Swaps the credential in, unless the Secret has come to hold another. Either way `holding` ends up current. */
async function publish({ context, findings }: ServerRoles, assignment: Assignment): Promise<boolean> {
  const { holding, credential } = assignment;
  for (let conflicts = 0; ; conflicts++) {
    try {
      holding.live = await writeSecret(context, assignment);
      holding.published = credential;
      return true;
    } catch (error) {
      // An error does not prove that the write failed. If this read fails too, the pending Secret stays.
      const live = await context.kube.get(resources.Secret, holding.user.credential.secret);
      const found = holdingOf(context, holding.user, live);
      if ('problem' in found) {
        findings.push(aboutSecret(holding.user, 'SecretRefused', found.problem));
        return false;
      }
      const unchanged = !found.keptBy && (live ? sameLogin(found.published, holding.published) : !holding.live);
      if (live || holding.live) Object.assign(holding, found);
      if (sameLogin(found.published, credential)) return true;
      if (!unchanged) return false;
      // The role keeps the new password, which the next run publishes if this write does not.
      if (isUndecided(error) && !(error instanceof Stalled)) throw error;
      if (isConflict(error) && conflicts < maxConflicts) continue;
      findings.push(aboutSecret(holding.user, 'SecretRefused', `cannot be written: ${messageOf(error)}`));
      return false;
    }
  }
}

/** Sets the passwords and publishes them, a few at a time, so that each is published right after its commit. */
async function carryOut(roles: ServerRoles, replacements: readonly Assignment[]): Promise<Holding[]> {
  const replaced: Holding[] = [];
  const inTurn = pLimit(2);

  async function replaceSome(chunk: Assignment[]): Promise<void> {
    const working = await makeWork(roles, chunk);
    const published = await allFinished(working.map((assignment) => publish(roles, assignment)));
    for (const [index, { holding }] of working.entries()) if (published[index]) replaced.push(holding);
    // Where the Secret kept or got another password, the role has to have that one.
    await makeWork(roles, publishedOf(working.filter((_, index) => !published[index]).map(({ holding }) => holding)));
  }

  await allFinished(chunksOf(replacements, requestsAtOnce).map((chunk) => inTurn(() => replaceSome(chunk))));
  await makeWork(roles, publishedOf(replaced));
  return replaced;
}

async function discard({ kube, perform }: JobContext, { metadata }: Live<Secret>): Promise<void> {
  const effect = { action: 'delete', kind: 'Secret', name: metadata.name };
  await perform(effect, () => kube.delete(resources.Secret, metadata));
}

/** Finishes what an interrupted run had staged. Returns the users whose credential it replaced. */
export async function resume(roles: ServerRoles, pending: Live<Secret>, holdings: readonly Holding[]) {
  const replaced = await carryOut(roles, unfinishedReplacements(pending, holdings));
  await discard(roles.context, pending);
  return replaced;
}

/**
 * Stages new credentials, makes them work, publishes them, and discards the stage. Whichever step a run dies after,
 * the next one finds the same passwords to go on with. Returns the users whose credential it replaced.
 */
export async function replace(roles: ServerRoles, replacements: readonly Assignment[]): Promise<Holding[]> {
  const { kube, perform, cluster, dryRun } = roles.context;
  const replaced: Holding[] = [];
  for (const batch of chunksOf(replacements, maxPending)) {
    const desired = buildPending(cluster, batch);
    const effect = { action: 'create', kind: 'Secret', name: desired.metadata.name };
    const pending = dryRun ? undefined : await perform(effect, () => kube.create(resources.Secret, desired));
    replaced.push(...(await carryOut(roles, batch)));
    if (pending) await discard(roles.context, pending);
  }
  return replaced;
}
