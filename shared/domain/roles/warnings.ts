import type { Cluster, Problem } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import { dateSuffixLength } from '../credentials/names.ts';
import { maxNameBytes } from '../sql-names.ts';
import { type DesiredRole, isUser, type User } from './model.ts';
import { preparedDatabases } from './prepared.ts';
import { hasRoomForDate } from './rotation-policy.ts';

const rotationLists = [
  'usersWithSecretRotation',
  'usersWithInPlaceSecretRotation',
  'usersIgnoringSecretRotation',
] as const;

const manyLogins = 100;

function rotationWarning({ name, origin, isOwner, credential: { rotation } }: User, config: Config) {
  const logins = rotation.mode === 'dated' ? rotation.overlapMs / (rotation.intervalMs ?? Infinity) : 0;
  if (logins > manyLogins) return `will have ${Math.round(logins)} working logins at once; shorten rotation.overlap`;
  const global = config.enable_password_rotation && !isOwner && (origin === 'manifest' || origin === 'prepared');
  if (global && rotation.intervalMs === undefined && !hasRoomForDate(name))
    return `is not rotated, because a dated login needs a name of at most ${maxNameBytes - dateSuffixLength} bytes`;
  return undefined;
}

/** What the manifest says about roles to no effect, or to an effect that its author is unlikely to want. */
export function roleWarnings(cluster: Cluster, config: Config, roles: DesiredRole[]): Problem[] {
  const { spec } = cluster;
  const warnings: Problem[] = [];
  const warn = (path: Problem['path'], message: string) => warnings.push({ path: ['spec', ...path], message });
  const names = new Set(roles.map(({ name }) => name));
  const users = new Map(roles.filter(isUser).map((user) => [user.name, user]));

  for (const [name, { onRemoval }] of Object.entries(spec.userOptions ?? {})) {
    if (!names.has(name) && !onRemoval) warn(['userOptions', name], 'has no effect: there is no such user or role');
  }
  for (const list of rotationLists) {
    for (const [index, name] of spec[list].entries()) {
      const source = users.get(name)?.credential.source.type;
      if (!source) warn([list, index], `has no effect: ${JSON.stringify(name)} is no user with a Secret`);
      else if (source !== 'generated' && list !== 'usersIgnoringSecretRotation')
        warn([list, index], `has no effect: pgherd does not make the password of ${JSON.stringify(name)}`);
    }
  }
  for (const user of users.values()) {
    const message = rotationWarning(user, config);
    if (message) warnings.push({ path: [], message: `user ${JSON.stringify(user.name)} ${message}` });
  }
  for (const { name, secretNamespace = cluster.namespace } of preparedDatabases(cluster)) {
    if (secretNamespace !== cluster.namespace && !config.enable_cross_namespace_secret)
      warn(['preparedDatabases', name, 'secretNamespace'], 'has no effect without enable_cross_namespace_secret');
  }
  return warnings;
}
