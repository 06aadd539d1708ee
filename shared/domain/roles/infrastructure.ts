// Roles that every cluster has, defined by the operator's own Secrets and ConfigMaps.

import { z } from 'zod';
import type { Config } from '../../contract/config/index.ts';
import type { InfrastructureRoleSource } from '../../contract/config/keys/kubernetes.ts';
import type { Secret } from '../../contract/objects.ts';
import { parseWritten } from '../../contract/parse.ts';
import { describeProblem } from '../../contract/problem.ts';
import { setting, text, textList } from '../../contract/values.ts';
import { readYamlText } from '../../contract/yaml-text.ts';
import { secretValue } from '../secret-data.ts';
import type { ExtraRoles, RoleDefinition, SecretKey } from './model.ts';

export type RoleSource = Omit<InfrastructureRoleSource, 'secretname'> & { key: SecretKey };

/** Of two roles with one name, that of the later source counts. */
export function roleSources(config: Config, operatorNamespace: string): RoleSource[] {
  const secretname = config.infrastructure_roles_secret_name;
  const numbered = secretname ? [{ secretname, template: true }] : [];
  return [...config.infrastructure_roles_secrets, ...numbered].map(({ secretname, ...source }) => ({
    ...source,
    key: { name: secretname.name, namespace: secretname.namespace ?? operatorNamespace },
  }));
}

const descriptionSchema = z.object({
  user_flags: textList.default([]),
  inrole: textList.default([]),
  db_parameters: z.record(z.string(), setting).default({}),
  admin_role: text.optional(),
  is_db_owner: z.boolean().optional(),
});

/** A role as its source has it, which may lack a part. `where` names the keys for messages, never a value. */
interface Entry {
  where: string;
  name?: string;
  password?: string;
  group?: string;
  description?: string;
}

function secretEntries(source: RoleSource, secret: Secret): Entry[] {
  const read = (key: string | undefined) => (key ? secretValue(secret, key) : undefined);
  // `echo name | base64` leaves a line break, which no one means as part of a name. A password is taken as it is.
  const readName = (key: string | undefined) => read(key)?.trim();

  if (!source.template) {
    const { userkey, passwordkey, rolekey } = source;
    const entry = {
      where: `userkey ${JSON.stringify(userkey ?? '')} and passwordkey ${JSON.stringify(passwordkey ?? '')}`,
      name: readName(userkey) || source.defaultuservalue,
      password: read(passwordkey),
      group: readName(rolekey) || source.defaultrolevalue,
      description: read(source.details),
    };
    return [entry];
  }

  const { userkey = 'user', passwordkey = 'password', rolekey = 'inrole' } = source;
  const entries: Entry[] = [];
  for (let number = 1; read(userkey + number) !== undefined; number++) {
    entries.push({
      where: `keys ${userkey}${number} and ${passwordkey}${number}`,
      name: readName(userkey + number),
      password: read(passwordkey + number),
      group: readName(rolekey + number),
    });
  }
  return entries;
}

/** Text says what is wrong. */
function readDescription(written: string): z.output<typeof descriptionSchema> | string {
  const raw = readYamlText(written);
  if (raw === undefined) return 'it is not valid YAML';
  const parsed = parseWritten(descriptionSchema, raw);
  const problems = parsed.ok ? parsed.warnings : parsed.problems;
  return parsed.ok && problems.length === 0 ? parsed.value : problems.map(describeProblem).join('; ');
}

/** `described` is the data of the ConfigMap that has the Secret's name: a role's name to its description in YAML. */
export function infrastructureRoles(source: RoleSource, secret: Secret, described: Record<string, string> = {}) {
  const roles: Required<ExtraRoles> = { definitions: [], unavailable: [], warnings: [] };
  const origin = 'infrastructure';
  const secretName = `${source.key.namespace}/${source.key.name}`;
  const describedEntries = Object.entries(described).map(([name, description]) => ({
    where: `key ${name}`,
    name,
    password: secretValue(secret, name),
    description,
  }));

  const entries: Entry[] = [...secretEntries(source, secret), ...describedEntries];
  for (const { where, name, password, group, description = '' } of entries) {
    if (!name || !password) {
      const lack = name ? 'password' : 'name';
      roles.warnings.push(`an infrastructure role is ignored: Secret ${secretName} has no ${lack} for it (${where})`);
      continue;
    }
    const details = readDescription(description);
    if (typeof details === 'string') {
      const message = `the description of infrastructure role ${JSON.stringify(name)} in ${secretName}: ${details}`;
      roles.unavailable.push({ origin, message });
      continue;
    }
    const definition: RoleDefinition = {
      name,
      origin,
      flags: details.user_flags,
      memberOf: group ? [group, ...details.inrole] : details.inrole,
      settings: details.db_parameters,
      admin: details.admin_role,
      isOwner: details.is_db_owner,
      secret: { password },
    };
    roles.definitions.push(definition);
  }
  return roles;
}
