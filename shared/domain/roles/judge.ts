import type { Cluster, Problem } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import type { UserOptions } from '../../contract/manifest/credential-additions.ts';
import {
  dateSuffixLength,
  isNamespaceName,
  isPendingSecretName,
  isSecretName,
  secretNameOf,
} from '../credentials/names.ts';
import { maxNameBytes, nameProblem } from '../sql-names.ts';
import { parseFlags } from './flags.ts';
import type { CredentialSpec, DesiredRole, PasswordSource, RoleDefinition } from './model.ts';
import { defaultOptions, mergeOptions, optionProblems, ownOptions, settingProblem } from './options.ts';
import { preparedDatabases } from './prepared.ts';
import { durationProblems, hasRoomForDate, rotationPolicy } from './rotation-policy.ts';

export function problemWith({ name, origin, path }: RoleDefinition, message: string): Problem {
  if (path?.at(-1) === name) return { path, message };
  return { path: path ?? [], message: `${origin} role ${JSON.stringify(name)}: ${message}` };
}

function roleNameProblem(name: string): string | undefined {
  return name.startsWith('pg_') || name === 'public' || name === 'none'
    ? 'is reserved by PostgreSQL'
    : nameProblem(name);
}

function passwordSource({ secret }: RoleDefinition, { existingSecret }: UserOptions): PasswordSource {
  if (secret?.password !== undefined) return { type: 'given', password: secret.password };
  return existingSecret
    ? { type: 'existing', passwordKey: existingSecret.passwordKey ?? 'password' }
    : { type: 'generated' };
}

function credentialProblems({ name, origin }: RoleDefinition, { secret, source, rotation }: CredentialSpec): string[] {
  const problems: string[] = [];
  if (!isSecretName(secret.name) || isPendingSecretName(secret.name))
    problems.push(`${JSON.stringify(secret.name)} cannot name its Secret; set secret.name in userOptions`);
  if (!isNamespaceName(secret.namespace))
    problems.push(`its Secret cannot go to ${JSON.stringify(secret.namespace)}, which is not the name of a namespace`);
  if (rotation.mode === 'dated' && !hasRoomForDate(name))
    problems.push(`a dated login needs a name of at most ${maxNameBytes - dateSuffixLength} bytes; rotate it in place`);
  const readByPods = origin === 'system' || origin === 'pooler';
  if (readByPods && source.type === 'existing' && source.passwordKey !== 'password')
    problems.push('pods read the key "password" of its Secret, so passwordKey cannot differ');
  return problems;
}

/** Returns the function that lays a role's options over its definition, and finds what is wrong with the two. */
export function roleJudge(cluster: Cluster, config: Config) {
  const rotationOf = rotationPolicy(cluster, config);
  const declared = [...Object.keys(cluster.spec.databases), ...preparedDatabases(cluster).map(({ name }) => name)];
  const anyDatabase = declared.filter((name) => !nameProblem(name)).sort();
  const ownerGroups = cluster.kind === 'postgresql' ? config.additional_owner_roles : [];

  function credentialOf(definition: RoleDefinition, own: UserOptions, defaults: UserOptions): CredentialSpec {
    const { database, secret } = mergeOptions(defaults, own);
    const source = passwordSource(definition, own);
    // A manifest may name Secrets to read only in its own namespace.
    const namespace = (source.type !== 'existing' && definition.secret?.namespace) || cluster.namespace;
    const forApplications = definition.origin === 'manifest' || definition.origin === 'prepared';
    return {
      secret: { namespace, name: secretNameOf(cluster, config, definition.name) },
      source,
      rotation: rotationOf(definition, own, defaults),
      databases: database ? [database] : (definition.databases ?? (forApplications ? anyDatabase : [])),
      labels: secret?.labels ?? {},
      annotations: secret?.annotations ?? {},
      keys: secret?.keys ?? {},
      copyTo: source.type === 'existing' ? [] : [...new Set(secret?.copyTo)].filter((target) => target !== namespace),
    };
  }

  return (definition: RoleDefinition): { role: DesiredRole; problems: Problem[] } => {
    const { name, origin, admin, isOwner = false } = definition;
    const own = ownOptions(cluster, name);
    const defaults = defaultOptions(cluster, definition);
    const options = mergeOptions(defaults, own);
    const flags = parseFlags(definition.flags);
    const groups = [...(definition.memberOf ?? []), ...(isOwner ? ownerGroups : []), ...(options.memberOf ?? [])];
    const role: DesiredRole = {
      name,
      origin,
      attributes: flags.attributes,
      memberOf: [...new Set(groups)].filter((group) => group !== name),
      admin,
      settings: { ...definition.settings, ...options.settings },
      connectionLimit: options.connectionLimit,
      isOwner,
      // The server of a `postgresql` is the manifest's own, and so is every role on it.
      adopt: cluster.kind === 'postgresql' || (own.adopt ?? cluster.spec.userDefaults?.adopt ?? false),
      onRemoval: own.onRemoval,
      reassignTo: own.reassignTo,
      credential: definition.secret && credentialOf(definition, own, defaults),
    };

    const badName = roleNameProblem(name);
    const messages = badName ? [`the name ${badName}`] : [...flags.problems];
    if (!badName && role.credential) messages.push(...credentialProblems(definition, role.credential));
    for (const [setting, value] of Object.entries(definition.settings ?? {})) {
      const problem = settingProblem(setting, value);
      if (problem) messages.push(`the setting ${JSON.stringify(setting)} ${problem}`);
    }
    const problems = messages.map((message) => problemWith(definition, message));
    problems.push(...problemsOfOptions(own, ['spec', 'userOptions', name]));
    problems.push(...problemsOfOptions(defaults, ['spec', 'userDefaults']));
    return { role, problems };
  };
}

function problemsOfOptions(options: UserOptions, base: Problem['path']): Problem[] {
  return [...optionProblems(options, base), ...durationProblems(options, base)];
}
