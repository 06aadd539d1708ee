// The `config*` groups of Helm values, which pgherd's chart and Zalando's both turn into the configuration.
import { nearest } from '../nearest.ts';
import { isMap, valueAt } from '../outline.ts';
import { refuse } from '../parse.ts';
import type { Path, Problem } from '../problem.ts';
import { type ParsedConfig, parseConfig } from './index.ts';
import { type Group, groups } from './schema.ts';

export const helmGroupName = (group: string) =>
  `config_${group}`.replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase());

const helmGroups = new Map(Object.keys(groups).map((group) => [helmGroupName(group), group as Group]));
const helmNames = [...helmGroups.keys(), 'configTarget'];

export function holdsConfigGroups(values: unknown): values is Record<string, unknown> {
  return isMap(values) && Object.keys(values).some((name) => helmGroups.has(name));
}

/** Problems have their paths within the values. */
export function parseHelmValues(values: Record<string, unknown>): ParsedConfig {
  const written = [...helmGroups].filter(([name]) => (values[name] ?? null) !== null);
  const malformed = written.filter(([name]) => !isMap(values[name]));
  if (malformed.length > 0)
    return refuse(malformed.map(([name]) => ({ path: [name], message: 'must be a map of keys' })));

  const { general, ...nested } = Object.fromEntries(written.map(([name, group]) => [group, Object(values[name])]));
  const derived = derivedKeys(values);
  if (Object.keys(derived).length > 0) nested.kubernetes = { ...derived, ...nested.kubernetes };
  const flat = values.configTarget === 'ConfigMap';
  const parsed = parseConfig(
    flat
      ? { data: Object.assign({}, general, ...Object.values(nested)) }
      : { configuration: { ...general, ...nested } },
  );

  const relocate = (problem: Problem): Problem => {
    const [, key = '', ...rest] = problem.path;
    const within = (name: string, path: Path) => ({ ...problem, path: [name, ...path] });
    if (!flat && Object.hasOwn(nested, key)) return within(helmGroupName(String(key)), rest);
    const holder = written.findLast(([name]) => Object.hasOwn(Object(values[name]), key));
    return holder ? within(holder[0], [key, ...rest]) : problem;
  };
  if (!parsed.ok) return refuse([...parsed.problems.map(relocate), ...unknownGroups(values)]);
  return { ...parsed, warnings: [...unknownGroups(values), ...parsed.warnings.map(relocate)] };
}

/** The keys that the charts fill in from values outside the groups. */
function derivedKeys(values: Record<string, unknown>): Record<string, unknown> {
  const keys = {
    pod_priority_class_name: valueAt(values, ['podPriorityClassName', 'name']),
    pod_service_account_name: valueAt(values, ['podServiceAccount', 'name']),
  };
  return Object.fromEntries(Object.entries(keys).filter(([, name]) => name));
}

function unknownGroups(values: Record<string, unknown>): Problem[] {
  return Object.keys(values)
    .filter((name) => /^config[A-Z]/.test(name) && !helmNames.includes(name))
    .map((name) => ({
      path: [name],
      message: `unknown group, which has no effect; the nearest real one is ${nearest(name, helmNames)}`,
    }));
}
