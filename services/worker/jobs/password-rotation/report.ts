import type { Cluster } from '../../../../shared/contract/cluster.ts';
import type { UserStatus } from '../../../../shared/contract/status-details.ts';
import type { Holding } from '../../../../shared/domain/credentials/credential.ts';
import {
  rotationRequestKey,
  rotationRequestOf,
  rotationRequests,
} from '../../../../shared/domain/credentials/requests.ts';
import { mayStillWork } from '../../../../shared/domain/credentials/retirement.ts';
import { whyFixed } from '../../../../shared/domain/credentials/schedule.ts';
import type { DesiredRoles } from '../../../../shared/domain/roles/model.ts';
import type { RoleState } from '../../../../shared/domain/roles/state.ts';
import { timestamp } from '../../../../shared/domain/status.ts';

/** The status has to fit in the manifest, however many logins a user has. */
const maxOldLogins = 5;

export function describeOldLogins(logins: readonly RoleState[], connections: ReadonlyMap<string, number>) {
  const endOf = ({ validUntil = Number.MAX_SAFE_INTEGER }: RoleState) => validUntil;
  const usesOf = ({ name }: RoleState) => connections.get(name) ?? 0;
  return logins
    .filter((login) => mayStillWork(login) || usesOf(login) > 0)
    .toSorted((a, b) => Math.sign(usesOf(b)) - Math.sign(usesOf(a)) || endOf(b) - endOf(a))
    .slice(0, maxOldLogins)
    .map((login) => ({
      name: login.name,
      validUntil: Number.isFinite(login.validUntil) ? timestamp(new Date(endOf(login))) : undefined,
      connections: usesOf(login),
    }));
}

export function describeOriginalPasswords(oldLogins: readonly RoleState[]): string[] {
  return oldLogins
    .filter((login) => mayStillWork(login) && !login.marker?.loginOf && !login.marker?.credential)
    .map(
      ({ name }) => `the original password of ${JSON.stringify(name)} may still work; rotate with --revoke to end it`,
    );
}

interface Circumstances {
  /** Why no user of the cluster can be rotated. */
  refusal?: string;
  revoking?: boolean;
  oldLogins?: UserStatus['oldLogins'];
}

function requestStatus(
  cluster: Cluster,
  holding: Holding,
  { refusal, revoking }: Circumstances,
): UserStatus['request'] {
  const value = rotationRequestOf(cluster.annotations, holding.user.name);
  if (value === undefined) return undefined;
  if (value === holding.published?.request) return revoking ? undefined : { value, state: 'done' };
  const message = refusal ?? whyFixed(holding);
  return message === undefined ? undefined : { value, state: 'refused', message };
}

export function userStatus(cluster: Cluster, holding: Holding, circumstances: Circumstances = {}): UserStatus {
  const { user, published } = holding;
  const { secret, rotation } = user.credential;
  const scheduled = rotation.intervalMs !== undefined && !whyFixed(holding) && !circumstances.refusal;
  return {
    name: user.name,
    secret: secret.namespace === cluster.namespace ? secret.name : `${secret.namespace}/${secret.name}`,
    login: published?.username === user.name ? undefined : published?.username,
    lastRotation: published?.rotatedAt,
    nextRotation: (scheduled && published?.nextRotation) || undefined,
    request: requestStatus(cluster, holding, circumstances),
    oldLogins: circumstances.oldLogins?.length ? circumstances.oldLogins : undefined,
  };
}

/** Answers the requests that name nobody with a credential. */
export function strayRequests(cluster: Cluster, desired: DesiredRoles, holdings: readonly Holding[]): UserStatus[] {
  const answered = new Set(holdings.map(({ user }) => rotationRequestKey(user.name)));
  const known = [...desired.held, ...desired.roles.flatMap(({ name, credential }) => (credential ? [name] : []))];
  const declared = new Map(known.map((name) => [rotationRequestKey(name), name]));
  return rotationRequests(cluster.annotations)
    .filter(({ key }) => !answered.has(key))
    .map(({ key, name, value }) => {
      const user = declared.get(key);
      const message = user ? 'the user has a problem, which SecretsReady names' : 'there is no such user with a Secret';
      return { name: user ?? name, request: { value, state: 'refused', message } };
    });
}
