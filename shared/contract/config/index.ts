import { nearest } from '../nearest.ts';
import { isMap } from '../outline.ts';
import { parseWritten, type Refusal, refuse, shorten } from '../parse.ts';
import type { Problem } from '../problem.ts';
import { quantityValue } from '../quantity.ts';
import { type Config, type ConfigKey, configSchema, groupOf, groups } from './schema.ts';
import { type Entry, isGroup, readConfigMap, readOperatorConfiguration, type Written } from './sources.ts';
import { retiredKeys, unusedKeys } from './unused.ts';

export { redactConfig } from './redact.ts';
export type { Config, ConfigKey } from './schema.ts';
export type { NamespacedName } from './values.ts';

export type ParsedConfig = { ok: true; config: Config; warnings: Problem[] } | Refusal;

export const defaultConfig: Config = configSchema.parse({});

/** Takes a whole ConfigMap or OperatorConfiguration. Items of a list have no `kind`, so the content decides as well. */
export function parseConfig(raw: unknown): ParsedConfig {
  if (!isMap(raw)) return refuse([{ path: [], message: 'must be a ConfigMap or an OperatorConfiguration' }]);

  const field = raw.kind === 'OperatorConfiguration' || 'configuration' in raw ? 'configuration' : 'data';
  const content = raw[field] ?? {};
  if (!isMap(content)) return refuse([{ path: [field], message: 'must be a map of keys' }]);
  if (field === 'configuration') return parseEntries(readOperatorConfiguration(content));
  const parsed = parseEntries(readConfigMap(content));
  return parsed.ok ? { ...parsed, config: withRaisedMemoryRequest(parsed.config) } : parsed;
}

/** Only from a ConfigMap does Zalando's operator raise the default itself, which also lifts lower limits of containers. */
function withRaisedMemoryRequest(config: Config): Config {
  const { default_memory_request: request, default_memory_limit: limit } = config;
  const raised = config.set_memory_request_to_limit && quantityValue(request) < quantityValue(limit);
  return raised ? { ...config, default_memory_request: limit } : config;
}

function parseEntries({ entries, defaults, problems }: Written): ParsedConfig {
  const used = entries.filter((entry) => groupOf.has(entry.key) && !isMisplaced(entry));
  const remarks = [...entries.flatMap(remarkOn), ...teamsApiRemarks(entries)];
  const values = Object.fromEntries(used.map(({ key, value }) => [key, value]));
  const locate = ({ path: [key, ...rest], message }: Problem): Problem => {
    const start = used.find((entry) => entry.key === key)?.path ?? (key === undefined ? [] : [key]);
    return { path: [...start, ...rest], message };
  };

  const parsed = parseWritten(configSchema, { ...defaults, ...values });
  if (!parsed.ok) return refuse([...problems, ...parsed.problems.map(locate)]);

  const conflicts = [...problems, ...conflictsIn(parsed.value).map(locate)];
  if (conflicts.length > 0) return refuse(conflicts);
  return { ok: true, config: parsed.value, warnings: shorten([...remarks, ...parsed.warnings.map(locate)]) };
}

/** Zalando's operator does not see a key in the wrong group, so heeding it would change clusters at take-over. */
function isMisplaced({ key, path }: Entry): boolean {
  if (path[0] === 'data') return false;
  return groupOf.get(key) !== (path.length === 2 ? 'general' : path[1]);
}

function remarkOn(entry: Entry): Problem[] {
  const { key, path } = entry;
  const group = groupOf.get(key);
  const remark = (message: string) => [{ path, message }];

  if (Object.hasOwn(retiredKeys, key)) return remark(`has no effect: ${retiredKeys[key]}`);
  if (!group) {
    const groupNames = path[0] === 'configuration' ? Object.keys(groups).filter(isGroup) : [];
    const closest = nearest(key, [...groupOf.keys(), ...groupNames]);
    return remark(`unknown key, which has no effect; the nearest real one is ${closest}`);
  }
  if (isMisplaced(entry)) {
    return remark(`has no effect here; it belongs ${group === 'general' ? 'at the top level' : `under ${group}`}`);
  }
  const reason = unusedKeys[key as ConfigKey];
  return reason ? remark(`has no effect: ${reason}`) : [];
}

/** Zalando's operator turns the Teams API on for a ConfigMap that does not mention the switch. */
function teamsApiRemarks(entries: Entry[]): Problem[] {
  const address = entries.find(({ key, path }) => key === 'teams_api_url' && path[0] === 'data');
  if (!address || entries.some(({ key }) => key === 'enable_teams_api')) return [];
  return [{ path: address.path, message: 'has no effect until enable_teams_api is "true"' }];
}

function conflictsIn(config: Config): Problem[] {
  const problems: Problem[] = [];
  if (config.max_instances > 0 && config.min_instances > config.max_instances) {
    problems.push({ path: ['min_instances'], message: 'must not be above max_instances' });
  }
  for (const key of ['connection_pooler_user', 'replication_username'] as const) {
    if (config[key] === config.super_username)
      problems.push({ path: [key], message: 'must differ from super_username' });
  }
  return problems;
}
