// Turns each of the two sources into one flat list of what was written, and where.

import { isMap, outlineOf } from '../outline.ts';
import type { Path, Problem } from '../problem.ts';
import { readYamlText } from '../yaml-text.ts';
import { type ConfigKey, configSchema, type Group, groupOf, groups } from './schema.ts';

export type Entry = { key: string; value: unknown; path: Path };
export type Written = { entries: Entry[]; defaults: Partial<Record<ConfigKey, unknown>>; problems: Problem[] };

/** Keys that an empty string clears in either source. For most others it means the default. */
const clearable: ReadonlySet<string> = new Set<ConfigKey>([
  'aws_region',
  'team_admin_role',
  'master_dns_name_format',
  'master_legacy_dns_name_format',
  'replica_dns_name_format',
  'replica_legacy_dns_name_format',
]);

const clearableInConfigMap: ReadonlySet<string> = new Set<ConfigKey>([
  'cluster_labels',
  'crd_categories',
  'db_hosted_zone',
  'logical_backup_job_prefix',
  'logical_backup_s3_bucket_prefix',
  'pam_configuration',
  'pam_role_name',
  'protected_role_names',
  'team_api_role_configuration',
]);

/** Keys too structured for `key:value`. A ConfigMap holds them as YAML. */
const structured: ReadonlySet<string> = new Set<ConfigKey>(['sidecars', 'liveness_probe']);

const isFlag = (key: string) => outlineOf(configSchema).properties?.[key]?.type === 'boolean';

export function readConfigMap(data: Record<string, unknown>): Written {
  const written: Written = { entries: [], defaults: {}, problems: [] };
  for (const [key, value] of Object.entries(data)) {
    const path = ['data', key];
    if (value === '' && !clearable.has(key) && !clearableInConfigMap.has(key) && !isFlag(key)) continue;
    const read = structured.has(key) && typeof value === 'string' ? readYamlText(value) : value;
    if (read === undefined) written.problems.push({ path, message: 'must hold valid YAML' });
    else written.entries.push({ key, path, value: read });
  }
  return written;
}

/** Where Zalando's CRD has other defaults than its ConfigMap. They apply only if their group is present. */
const groupDefaults: Partial<Record<Group, Written['defaults']>> = {
  users: { password_rotation_user_retention: 120 },
  kubernetes: { oauth_token_secret_name: 'postgres-operator' },
  teams_api: { enable_postgres_team_crd: true },
};

export function readOperatorConfiguration(configuration: Record<string, unknown>): Written {
  const defaults = { enable_master_load_balancer: false, node_readiness_label_merge: 'none' };
  const written: Written = { entries: [], defaults, problems: [] };
  const add = (key: string, value: unknown, path: Path) => {
    if (!groupOf.has(key) || clearable.has(key) || !isEmpty(value)) written.entries.push({ key, value, path });
  };

  for (const [name, value] of Object.entries(configuration)) {
    const path = ['configuration', name];
    if (!isGroup(name)) {
      add(name, value, path);
    } else if (isMap(value)) {
      Object.assign(written.defaults, groupDefaults[name]);
      for (const [key, inner] of Object.entries(value)) add(key, inner, [...path, key]);
    } else if (!isEmpty(value)) {
      written.problems.push({ path, message: 'must be a map of keys' });
    }
  }
  return written;
}

export function isGroup(name: string): name is Group {
  return name !== 'general' && Object.hasOwn(groups, name);
}

function isEmpty(value: unknown): boolean {
  return value === '' || value === null || (typeof value === 'object' && Object.keys(value).length === 0);
}
