import type { Holding } from '../../../../shared/domain/credentials/credential.ts';
import { mayStillWork } from '../../../../shared/domain/credentials/retirement.ts';
import { whyFixed } from '../../../../shared/domain/credentials/schedule.ts';
import type { RoleState } from '../../../../shared/domain/roles/state.ts';

/** How soon to look again while connections use an old login. */
const drainCheckMs = 15_000;

export function dueDates(holdings: readonly Holding[]): number[] {
  return holdings
    .filter((holding) => holding.user.credential.rotation.intervalMs !== undefined && !whyFixed(holding))
    .map(({ published }) => Date.parse(published?.nextRotation ?? ''));
}

/** When an old login ends, and when to count its connections again. */
export function oldLoginDates(
  logins: readonly RoleState[],
  connections: ReadonlyMap<string, number>,
  periodMs: number,
) {
  return logins.flatMap((login) => {
    const { name, marker, validUntil } = login;
    const end = marker?.credential === 'replaced' && validUntil !== undefined ? [validUntil] : [];
    if (connections.has(name)) return [...end, Date.now() + Math.min(drainCheckMs, periodMs)];
    return mayStillWork(login) ? [...end, Date.now() + periodMs] : [];
  });
}

export function earliest(times: readonly number[]): Date | undefined {
  const first = times.filter(Number.isFinite).reduce((a, b) => Math.min(a, b), Infinity);
  // A date that has passed and is still there belongs to a user with a problem, and must not make the job spin.
  return first === Infinity ? undefined : new Date(Math.max(first, Date.now() + 1000));
}
