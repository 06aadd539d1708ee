import type { Cluster } from '../../contract/cluster.ts';
import type { User } from '../roles/model.ts';
import { timestamp } from '../status.ts';
import { type Credential, generatePassword, type Holding } from './credential.ts';
import { asksToRevoke, rotationRequestOf } from './requests.ts';

export type RotationCause = 'schedule' | 'request' | 'mode';

function dateAfterInterval(user: User, fromMs: number): string | undefined {
  const { intervalMs } = user.credential.rotation;
  return intervalMs === undefined ? undefined : timestamp(new Date(fromMs + intervalMs));
}

/** The date that the Secret should show. The stored one stands, unless it is unreadable or the interval has shrunk. */
export function nextRotationOf(user: User, published: Credential, now: Date): string | undefined {
  const lastMs = Date.parse(published.rotatedAt ?? '');
  const latest = dateAfterInterval(user, Number.isNaN(lastMs) ? now.getTime() : lastMs);
  if (latest === undefined) return published.nextRotation;
  const stored = published.nextRotation ?? '';
  if (!/^\d{4}-\d\d-\d\d/.test(stored) || Number.isNaN(Date.parse(stored)))
    return dateAfterInterval(user, now.getTime());
  // Workers' clocks differ a little, and a Secret must not change for that.
  return Date.parse(stored) > Date.parse(latest) + 30_000 ? latest : stored;
}

/** Why pgherd does not change this user's password. */
export function whyFixed({ user, keptBy, live }: Holding): string | undefined {
  if (keptBy) return `its Secret is kept by ${keptBy}; change the password there`;
  if (user.credential.source.type === 'given') return "its password comes from the operator's configuration";
  return live?.immutable ? 'its Secret is immutable' : undefined;
}

/** Why the credential has to be replaced now, if it has. */
export function rotationCause(cluster: Cluster, holding: Holding, now: Date): RotationCause | undefined {
  const { user, published } = holding;
  if (!published || whyFixed(holding)) return undefined;
  const request = rotationRequestOf(cluster.annotations, user.name);
  if (request !== undefined && request !== published.request) return 'request';
  const { mode, intervalMs } = user.credential.rotation;
  if (mode === 'inPlace' && published.username !== user.name) return 'mode';
  if (intervalMs === undefined) return undefined;
  return Date.parse(nextRotationOf(user, published, now) ?? '') <= now.getTime() ? 'schedule' : undefined;
}

/** A user's first credential. It meets any request that the manifest came with. */
export function firstCredential(cluster: Cluster, user: User, now: Date): Credential {
  const { source } = user.credential;
  if (source.type === 'given') return { username: user.name, password: source.password };
  return {
    username: user.name,
    password: generatePassword(),
    nextRotation: dateAfterInterval(user, now.getTime()),
    request: rotationRequestOf(cluster.annotations, user.name),
  };
}

/**
 * The credential that follows an earlier one, which is undefined if its Secret was lost. `revoked` is the latest
 * revocation that the server has seen through.
 */
export function nextCredential(
  cluster: Cluster,
  { user, published }: Holding,
  { username, revoked, now }: { username: string; revoked: string | undefined; now: Date },
): Credential {
  const fresh = firstCredential(cluster, user, now);
  const { request = published?.request } = fresh;
  const isMet = published ? request === published.request : revoked?.startsWith(`${request}@`);
  return {
    ...fresh,
    username,
    nextRotation: fresh.nextRotation ?? (published?.nextRotation === undefined ? undefined : ''),
    rotatedAt: timestamp(now),
    request,
    revoked: request && !isMet && asksToRevoke(request) ? `${request}@${now.toISOString()}` : published?.revoked,
  };
}
