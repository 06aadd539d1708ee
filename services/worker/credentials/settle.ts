import { parseClusterHead } from '../../../shared/contract/cluster.ts';
import { childMarkers } from '../../../shared/contract/markers.ts';
import type { Live, Secret } from '../../../shared/contract/objects.ts';
import { ownerKey } from '../../../shared/domain/apply-plan.ts';
import type { Holding } from '../../../shared/domain/credentials/credential.ts';
import { pendingSecretName } from '../../../shared/domain/credentials/names.ts';
import { pendingRoles } from '../../../shared/domain/credentials/pending.ts';
import { rotationRequests } from '../../../shared/domain/credentials/requests.ts';
import { annotationOf } from '../../../shared/domain/credentials/secret.ts';
import { digest } from '../../../shared/domain/digest.ts';
import { Stalled } from '../../../shared/domain/outcome.ts';
import { loginsByRole } from '../../../shared/domain/roles/logins.ts';
import { type DesiredRole, type DesiredRoles, isUser } from '../../../shared/domain/roles/model.ts';
import type { RoleState } from '../../../shared/domain/roles/state.ts';
import { KubeError } from '../../../shared/kube/errors.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { readRoles } from '../../../shared/postgres/role-catalog.ts';
import type { Session } from '../../../shared/postgres/session.ts';
import type { JobContext } from '../job.ts';
import { convergeOldLogins, convergeRoles } from './converge-roles.ts';
import { makeWork, publishedOf } from './passwords.ts';
import { readSecrets, type SecretsRead } from './read-secrets.ts';
import { renewals } from './renewals.ts';
import { replace, resume } from './replace.ts';
import { ServerRoles } from './server-roles.ts';
import { announceSystemPasswords } from './system-passwords.ts';

export interface SettleOptions {
  desired: DesiredRoles;
  /** Narrows the run to some users. Without it, the run covers all roles. */
  concerns?: (holding: Holding) => boolean;
  /** Rotates those that are due, after this step has prepared for it. */
  rotate?: (roles: ServerRoles, due: readonly Holding[]) => Promise<void>;
  /** Logins that the server has refused. */
  distrusted?: ReadonlySet<string>;
}

/** How things stand after `withSettled` has done its part. */
export interface Settled {
  roles: ServerRoles;
  secrets: SecretsRead;
  /** The roles of this run that exist and are the manifest's, and the users among them. */
  usable: DesiredRole[];
  holdings: Holding[];
  logins: Map<string, RoleState[]>;
  /** The users whose Secret this run wrote. */
  written: Holding[];
}

/** A job may have stood still since it read the manifest, and must not undo what its successors did since. */
async function assertCurrent({ kube, cluster }: JobContext): Promise<void> {
  const parsed = parseClusterHead(await kube.get(resources[cluster.kind], cluster));
  const [read, found] = [cluster, parsed.ok ? parsed.head : undefined].map(
    (head) => head && digest([head.uid, head.generation, rotationRequests(head.annotations)]),
  );
  if (read !== found) throw new KubeError(409, 'Conflict', 'the manifest changed while the job ran');
}

export async function readPending({ kube, cluster }: JobContext): Promise<Live<Secret> | undefined> {
  const name = pendingSecretName(cluster);
  const pending = await kube.get(resources.Secret, { namespace: cluster.namespace, name });
  if (!pending || annotationOf(pending, childMarkers.owner) === ownerKey(cluster)) return pending;
  throw new Stalled('ForeignOwner', `the Secret ${name} is not pgherd's, and pgherd needs that name`);
}

function findLogins(roles: ServerRoles, desired: DesiredRoles, holdings: readonly Holding[]) {
  const rotated = holdings.filter(
    ({ user, published }) => user.credential.rotation.mode === 'dated' || published?.nextRotation !== undefined,
  );
  const declared = new Set([...desired.roles.map(({ name }) => name), ...desired.held]);
  return loginsByRole(roles.catalog, new Set(rotated.map(({ user }) => user.name)), declared);
}

async function settle(context: JobContext, session: Session, options: SettleOptions): Promise<Settled> {
  const { desired, concerns, rotate, distrusted } = options;
  const [secrets, pending, catalog] = await Promise.all([
    readSecrets(context, desired.roles.filter(isUser)),
    readPending(context),
    readRoles(session),
    context.dryRun || assertCurrent(context),
  ]);
  const roles = new ServerRoles(context, session, catalog);
  // The superuser is always included, since the way in may have been to give it a makeshift password.
  const staged = new Set([...pendingRoles(pending), session.user]);
  const concerned = secrets.holdings.filter(
    (holding) => staged.has(holding.user.name) || (concerns?.(holding) ?? true),
  );
  const usable = await convergeRoles(roles, concerns ? concerned.map(({ user }) => user) : desired.roles);
  const usableNames = new Set(usable.map(({ name }) => name));
  const holdings = concerned.filter(({ user }) => usableNames.has(user.name));

  const resumed = pending ? await resume(roles, pending, holdings) : [];
  await makeWork(roles, publishedOf(holdings), distrusted);
  const wanted = renewals(roles, holdings, { rotate: rotate !== undefined, desired });
  await rotate?.(
    roles,
    wanted.map(({ holding }) => holding),
  );
  const replaced = await replace(roles, wanted);
  const announced = await announceSystemPasswords(roles, holdings);
  await convergeOldLogins(roles, holdings, findLogins(roles, desired, holdings));
  const logins = findLogins(roles, desired, holdings);
  return { roles, secrets, usable, holdings, logins, written: [...resumed, ...replaced, ...announced] };
}

/**
 * Under the cluster's lock: reads the Secrets and the roles, converges the roles, makes every published credential
 * work, publishes those that are missing or due, and then lets `finish` do the rest.
 */
export function withSettled<T>(
  context: JobContext,
  session: Session,
  options: SettleOptions,
  finish: (settled: Settled) => Promise<T>,
): Promise<T> {
  if (session.standby) throw new Stalled('ReadOnlyServer', 'the server is a standby, so its roles cannot be changed');
  const work = async () => finish(await settle(context, session, options));
  return context.dryRun ? work() : session.withLock(ownerKey(context.cluster), work);
}
