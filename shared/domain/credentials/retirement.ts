import { type RoleChange, roleChange } from '../roles/change.ts';
import type { User } from '../roles/model.ts';
import { type RoleState, withMarker, withoutLogin } from '../roles/state.ts';
import { parseDatedLogin } from './names.ts';

/** When the overlap of a login that is no longer published began. Undefined if it ends only on request. */
function replacedAtOf(user: User, login: RoleState, now: Date): Date | undefined {
  const { credential, replacedAt, made } = login.marker ?? {};
  if (credential === 'published') return now;
  if (replacedAt) return new Date(replacedAt);
  // Zalando's operator leaves the original password valid, and someone may rely on that.
  if (login.name === user.name) return undefined;
  // One that pgherd made and never published is of use to nobody. Zalando's count from the day in their name.
  return made ? new Date(0) : parseDatedLogin(user.name, login.name)?.day;
}

/** Gives a replaced login its end date, which PostgreSQL enforces by itself, and takes its password away after it. */
export function planExpiry(user: User, login: RoleState, now: Date, { revoke }: { revoke: boolean }): RoleChange {
  if (login.marker?.credential === 'ended' && !login.verifier) return roleChange(login, login);
  const replacedAt = replacedAtOf(user, login, now);
  const deadline = (replacedAt?.getTime() ?? Infinity) + user.credential.rotation.overlapMs;
  if (revoke || deadline <= now.getTime() || login.marker?.credential === 'ended') {
    // A session that is still open can give its role a new password, but not a new date.
    const validUntil = Math.min(login.validUntil ?? Infinity, now.getTime());
    const ended = { ...withMarker(login, { credential: 'ended', fingerprint: undefined }), verifier: null, validUntil };
    // The role itself may still log in by other means than a password, as pg_cron does.
    const after = login.name === user.name ? ended : withoutLogin(ended);
    return roleChange(login, after, { action: 'end the password of', event: 'LoginEnded' });
  }
  if (!replacedAt) return roleChange(login, login);
  const marked = withMarker(login, { credential: 'replaced', replacedAt: replacedAt.toISOString() });
  return roleChange(login, { ...marked, validUntil: Math.round(deadline) }, { action: 'set the end date of' });
}

/** Whether a login that is no longer published may still have a password. */
export function mayStillWork({ marker, verifier }: RoleState): boolean {
  return marker?.credential !== 'ended' && verifier !== null;
}
