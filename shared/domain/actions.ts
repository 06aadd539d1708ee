import type { Action } from '../contract/api.ts';
import type { ClusterKind } from '../contract/cluster.ts';
import { requests } from '../contract/markers.ts';
import type { Live, Unparsed } from '../contract/objects.ts';
import { rotationRequestKey, rotationRequestValue } from './credentials/requests.ts';
import { isPausedManifest } from './features.ts';
import { statusOf } from './manifest-health.ts';

/** The annotation that asks for an action. Null removes it. */
export function requestFor(action: Action, now: Date): { key: string; value: string | null } {
  const token = now.toISOString();
  switch (action.action) {
    case 'reconcile':
      return { key: requests.reconcile, value: token };
    case 'pause':
      return { key: requests.paused, value: 'true' };
    case 'resume':
      return { key: requests.paused, value: null };
    case 'rotate':
      return { key: rotationRequestKey(action.user), value: rotationRequestValue(token, { revoke: !!action.revoke }) };
    case 'switchover':
      return { key: requests.switchover, value: action.candidate ? `${token}/${action.candidate}` : token };
  }
}

/** Why an action would do nothing now. Written all the same, it might take effect later, when nobody expects it. */
export function objectionTo(action: Action, kind: ClusterKind, manifest: Live<Unparsed>): string | undefined {
  if (action.action === 'pause' || action.action === 'resume') return undefined;
  if (isPausedManifest(manifest.metadata)) return 'the cluster is paused; resume it first';
  const { users = [], members = [], primary } = statusOf(manifest);
  if (action.action === 'rotate') return unknown('user', action.user, users);
  if (action.action !== 'switchover') return undefined;
  if (kind !== 'postgresql') return 'pgherd does not run this server, so it cannot switch over';
  const replicas = members.filter(({ name }) => name !== primary);
  if (replicas.length === 0) return 'the cluster has no replica to switch over to';
  return action.candidate && unknown('replica', action.candidate, replicas);
}

function unknown(what: string, name: string, known: readonly { name: string }[]): string | undefined {
  if (known.some((candidate) => candidate.name === name)) return undefined;
  const names = known.slice(0, 20).map((candidate) => candidate.name);
  const more = known.length > names.length ? ' and more' : '';
  return `the cluster's status lists no ${what} "${name}"; it lists ${names.join(', ') || 'none'}${more}`;
}
