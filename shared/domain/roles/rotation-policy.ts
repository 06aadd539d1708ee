import type { Cluster, Problem } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import { parseDuration } from '../../contract/duration.ts';
import type { UserOptions } from '../../contract/manifest/credential-additions.ts';
import { dateSuffixLength } from '../credentials/names.ts';
import { maxNameBytes } from '../sql-names.ts';
import type { RoleDefinition, Rotation } from './model.ts';

const minuteMs = 60_000;
const dayMs = 86_400_000;
const longestMs = 36_500 * dayMs;

export function durationProblems({ rotation = {} }: UserOptions, base: Problem['path']): Problem[] {
  return (['interval', 'overlap'] as const).flatMap((field) => {
    if (rotation[field] === undefined) return [];
    const ms = parseDuration(rotation[field]) ?? -1;
    const [leastMs, least] = field === 'interval' ? [minuteMs, '1m'] : [0, '0'];
    if (ms >= leastMs && ms <= longestMs) return [];
    const message = `must be a duration from ${least} to 36500d, such as 15m, 12h or 30d`;
    return [{ path: [...base, 'rotation', field], message }];
  });
}

export const hasRoomForDate = (role: string) => Buffer.byteLength(role) + dateSuffixLength <= maxNameBytes;

const duration = (written: string | undefined) => (written === undefined ? undefined : parseDuration(written));

/** Decides each user's rotation from its own options, Zalando's three lists, the defaults and the global switch. */
export function rotationPolicy({ spec }: Cluster, config: Config) {
  const ignoring = new Set(spec.usersIgnoringSecretRotation);
  const inPlace = new Set(spec.usersWithInPlaceSecretRotation);
  const dated = new Set(spec.usersWithSecretRotation);

  function listedMode(name: string): Rotation['mode'] | undefined {
    if (inPlace.has(name)) return 'inPlace';
    return dated.has(name) ? 'dated' : undefined;
  }

  return ({ name, origin, isOwner, secret }: RoleDefinition, own: UserOptions, defaults: UserOptions): Rotation => {
    const options = { ...defaults.rotation, ...own.rotation };
    const listed = listedMode(name);
    const byApplications = origin === 'manifest' || origin === 'prepared';
    const global = config.enable_password_rotation && byApplications && !isOwner && hasRoomForDate(name);
    const usualMs = Math.min(config.password_rotation_interval * dayMs, longestMs);
    const intervalMs = duration(options.interval) ?? (listed || global ? usualMs : undefined);
    const retentionMs = Math.max(config.password_rotation_user_retention * dayMs, 2 * (intervalMs ?? usualMs));
    const overlapMs = duration(options.overlap) ?? Math.min(retentionMs, longestMs);

    const notOurPassword = secret?.password !== undefined || own.existingSecret !== undefined;
    if (ignoring.has(name) || notOurPassword) return { mode: 'inPlace', intervalMs: undefined, overlapMs };
    // Patroni and pg_hba.conf know the system roles by name.
    if (origin === 'system') return { mode: 'inPlace', intervalMs, overlapMs };
    const implied = intervalMs !== undefined || options.overlap !== undefined ? 'dated' : 'inPlace';
    return { mode: own.rotation?.mode ?? listed ?? options.mode ?? implied, intervalMs, overlapMs };
  };
}
