import type { Action } from '../contract/api.ts';
import type { Live, Unparsed } from '../contract/objects.ts';
import { healthOfManifest, statusOf } from './manifest-health.ts';

export interface Progress {
  state: 'pending' | 'done' | 'refused';
  message: string;
}

/** How far a rotation or a switchover has come, by the manifest's status. */
export function progressOf(
  action: Action,
  request: { key: string; value: string },
  manifest: Live<Unparsed>,
): Progress {
  const status = statusOf(manifest);
  const user = action.action === 'rotate' ? status.users?.find(({ name }) => name === action.user) : undefined;
  if (user?.request?.value === request.value) {
    if (user.request.state === 'refused') return { state: 'refused', message: user.request.message ?? 'refused' };
    return { state: 'done', message: `the Secret ${user.secret} holds a new password for ${user.login ?? user.name}` };
  }
  const switchover = status.switchover?.request === request.value ? status.switchover : undefined;
  if (switchover && switchover.state !== 'pending') return switchover;
  if (manifest.metadata.annotations?.[request.key] !== request.value) {
    return { state: 'refused', message: 'the request was replaced or removed before its end was seen' };
  }
  return { state: 'pending', message: switchover?.message || healthOfManifest(manifest, status).message };
}
