import { createHmac } from 'node:crypto';
import type { Cluster } from '../../../shared/contract/cluster.ts';
import type { Assignment, Credential, Holding } from '../../../shared/domain/credentials/credential.ts';
import { parseDatedLogin } from '../../../shared/domain/credentials/names.ts';
import { type RoleChange, roleChange } from '../../../shared/domain/roles/change.ts';
import { loginTarget } from '../../../shared/domain/roles/logins.ts';
import { type RoleState, withMarker } from '../../../shared/domain/roles/state.ts';
import { type Encryption, encryptionOf, makeVerifier, verifierMatches } from '../../../shared/postgres/verifier.ts';
import { aboutRole } from './findings.ts';
import type { ServerRoles } from './server-roles.ts';

/** Undefined if the manifest does not say, and then a stored verifier of either kind will do. */
export function wantedEncryption(cluster: Cluster): Encryption | undefined {
  const asked = cluster.kind === 'postgresql' ? cluster.spec.postgresql.parameters?.password_encryption : undefined;
  if (asked === undefined) return undefined;
  return asked === 'md5' ? 'md5' : 'scram-sha-256';
}

/**
 * Lets a later run see without hashing that the password and the verifier are still the pair that was checked. The
 * key is unknown to the server's users, who can read the result.
 */
function fingerprintOf({ context, session }: ServerRoles, password: string, verifier: RoleState['verifier']): string {
  const checked = JSON.stringify([password, session.superuser && verifier, wantedEncryption(context.cluster)]);
  return createHmac('sha256', context.cluster.uid).update(checked).digest('base64url').slice(0, 16);
}

async function verifierFor(roles: ServerRoles, login: RoleState, credential: Credential, distrusted: boolean) {
  const { verifier, marker } = login;
  if (!distrusted && marker?.fingerprint === fingerprintOf(roles, credential.password, verifier)) return verifier;
  const encryption = wantedEncryption(roles.context.cluster);
  const rightKind = verifier && (!encryption || encryptionOf(verifier) === encryption);
  return rightKind && (await verifierMatches(verifier, credential)) ? verifier : makeVerifier(credential, encryption);
}

/** A Secret can name any login, but only one that belongs to its user is ever touched. */
function isForeignLogin(roles: ServerRoles, { holding: { user }, credential: { username } }: Assignment): boolean {
  const found = roles.catalog.get(username);
  if (username === user.name || !found) return false;
  const belongs = found.marker ? found.marker.loginOf === user.name : found.memberOf.includes(user.name);
  return !belongs || !parseDatedLogin(user.name, username);
}

async function convergeLogins(roles: ServerRoles, assignments: readonly Assignment[]): Promise<void> {
  const targets = assignments.flatMap(({ holding: { user }, credential: { username } }) => {
    const role = roles.own(user.name);
    return role && username !== user.name ? [loginTarget(username, user, role, roles.catalog.get(username))] : [];
  });
  await roles.converge(targets);
}

/**
 * Makes each credential log in, and returns those that do. All passwords are written here, under the cluster's lock.
 * `distrusted` names logins that the server has refused, whatever their fingerprint says.
 */
export async function makeWork(
  roles: ServerRoles,
  wanted: readonly Assignment[],
  distrusted?: ReadonlySet<string>,
): Promise<Assignment[]> {
  const assignments = wanted.filter((assignment) => {
    if (!isForeignLogin(roles, assignment)) return true;
    const { holding, credential } = assignment;
    const problem = `its Secret names ${JSON.stringify(credential.username)}, a role that is not one of its logins`;
    roles.findings.push(aboutRole(holding.user.name, 'SecretRefused', problem));
    return false;
  });
  await convergeLogins(roles, assignments);

  async function plan({ holding, credential }: Assignment): Promise<RoleChange[]> {
    const login = roles.own(credential.username);
    if (!login) return [];
    const verifier = await verifierFor(roles, login, credential, distrusted?.has(login.name) ?? false);
    const isPublished = credential === holding.published;
    const after = withMarker(
      { ...login, verifier, validUntil: undefined },
      {
        fingerprint: fingerprintOf(roles, credential.password, verifier),
        ...(isPublished && { credential: 'published', replacedAt: undefined }),
      },
    );
    const corrects = isPublished && login.marker?.credential !== undefined;
    const notes = { action: 'set the password of', event: corrects ? 'PasswordSynced' : undefined };
    return [roleChange(login, after, notes)];
  }

  const failed = await roles.apply((await Promise.all(assignments.map(plan))).flat());
  return assignments.filter(({ credential }) => roles.own(credential.username) && !failed.has(credential.username));
}

export function publishedOf(holdings: readonly Holding[]): Assignment[] {
  return holdings.flatMap((holding) => (holding.published ? [{ holding, credential: holding.published }] : []));
}
