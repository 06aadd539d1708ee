import type { Cluster, Problem } from '../../contract/cluster.ts';
import type { UserOptions } from '../../contract/manifest/credential-additions.ts';
import { isNamespaceName, isSecretName } from '../credentials/names.ts';
import { templateProblem } from '../credentials/template.ts';
import { nameProblem, textProblem } from '../sql-names.ts';
import type { RoleDefinition } from './model.ts';

export function ownOptions({ spec }: Cluster, name: string): UserOptions {
  return (spec.userOptions && Object.hasOwn(spec.userOptions, name) ? spec.userOptions[name] : undefined) ?? {};
}

/** The defaults reach the users that applications log in with, and no others. */
export function defaultOptions({ spec }: Cluster, { origin, secret }: RoleDefinition): UserOptions {
  return (secret && (origin === 'manifest' || origin === 'prepared') && spec.userDefaults) || {};
}

/** Maps merge key by key; any other value replaces the default. */
export function mergeOptions(defaults: UserOptions, own: UserOptions): UserOptions {
  return {
    ...defaults,
    ...own,
    settings: { ...defaults.settings, ...own.settings },
    secret: {
      ...defaults.secret,
      ...own.secret,
      labels: { ...defaults.secret?.labels, ...own.secret?.labels },
      annotations: { ...defaults.secret?.annotations, ...own.secret?.annotations },
      keys: { ...defaults.secret?.keys, ...own.secret?.keys },
    },
  };
}

const settingName = /^[A-Za-z_][\w$]{0,62}(\.[A-Za-z_][\w$]{0,62})*$/;
const secretKey = /^(?!\.$|\.\.)[\w.-]{1,253}$/;
const credentialKeys = ['username', 'password', 'nextRotation'];

export function settingProblem(name: string, value: string): string | undefined {
  return settingName.test(name) ? textProblem(value) : 'is not the name of a setting';
}

function keyProblem(key: string, template: string): string | undefined {
  if (credentialKeys.includes(key)) return 'is a key that pgherd fills in itself';
  return secretKey.test(key) ? templateProblem(template) : 'may hold only letters, digits, "-", "_" and "."';
}

const markerProblem = (key: string) => (key.startsWith('pgherd.io/') ? 'is reserved for pgherd' : undefined);

/** What is wrong with one entry of `userOptions`, or with `userDefaults`. */
export function optionProblems(options: UserOptions, base: Problem['path']): Problem[] {
  const problems: Problem[] = [];
  const check = (path: Problem['path'], message: string | false | undefined) => {
    if (message) problems.push({ path: [...base, ...path], message });
  };
  const { secret = {}, existingSecret, connectionLimit = -1 } = options;

  for (const [index, group] of (options.memberOf ?? []).entries()) check(['memberOf', index], nameProblem(group));
  for (const [name, value] of Object.entries(options.settings ?? {}))
    check(['settings', name], settingProblem(name, value));
  check(['connectionLimit'], (connectionLimit < -1 || connectionLimit >= 2 ** 31) && 'must be a count, or -1 for none');
  check(['database'], options.database !== undefined && nameProblem(options.database));

  for (const [key, template] of Object.entries(secret.keys ?? {}))
    check(['secret', 'keys', key], keyProblem(key, template));
  for (const key of Object.keys(secret.labels ?? {})) check(['secret', 'labels', key], markerProblem(key));
  for (const key of Object.keys(secret.annotations ?? {})) check(['secret', 'annotations', key], markerProblem(key));
  for (const [index, namespace] of (secret.copyTo ?? []).entries())
    check(['secret', 'copyTo', index], !isNamespaceName(namespace) && 'is not the name of a namespace');

  if (existingSecret) {
    check(['existingSecret', 'name'], !isSecretName(existingSecret.name) && 'is not the name of a Secret');
    for (const field of ['secret', 'rotation'] as const)
      check([field], options[field] && 'cannot go with existingSecret, which pgherd never writes');
  }
  return problems;
}
