import type { ManagedCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import { quantityValue } from '../../contract/quantity.ts';

type Amounts = Record<string, string | undefined>;

export interface Resources {
  requests?: Amounts;
  limits?: Amounts;
}

const isBelow = (a: string | undefined, b: string | undefined) => quantityValue(a) < quantityValue(b);

export function defaultResources(config: Config): Resources {
  return {
    requests: { cpu: config.default_cpu_request, memory: config.default_memory_request },
    limits: { cpu: config.default_cpu_limit, memory: config.default_memory_limit },
  };
}

/** What is asked for, completed from the defaults. No limit is left below its request. */
export function containerResources(config: Config, asked: Resources = {}, defaults = defaultResources(config)) {
  const requests = completed(asked.requests, defaults.requests);
  const limits = completed(asked.limits, defaults.limits);
  for (const name of ['cpu', 'memory']) {
    const request = requests[name];
    if (request && limits[name] && isBelow(limits[name], request)) limits[name] = request;
  }
  if (config.set_memory_request_to_limit && limits.memory) requests.memory = limits.memory;
  return { requests, limits };
}

/** The database container's resources, which the configuration also bounds. */
export function postgresResources(cluster: ManagedCluster, config: Config) {
  const asked = cluster.spec.resources;
  const warnings: string[] = [];
  if (isExempt(cluster, config.ignore_resources_limits_annotation_key)) {
    return { resources: containerResources(config, asked), warnings };
  }

  const limits = completed(asked?.limits, defaultResources(config).limits);
  for (const name of ['cpu', 'memory'] as const) {
    const least = config[`min_${name}_limit`];
    if (!least || !isBelow(limits[name], least)) continue;
    if (limits[name]) warnings.push(`the ${name} limit ${limits[name]} is raised to min_${name}_limit, ${least}`);
    limits[name] = least;
  }

  const resources = containerResources(config, { requests: asked?.requests, limits });
  for (const name of ['cpu', 'memory'] as const) {
    const most = config[`max_${name}_request`];
    if (!most || quantityValue(most) === 0 || !isBelow(most, resources.requests[name])) continue;
    warnings.push(`the ${name} request ${resources.requests[name]} is lowered to max_${name}_request, ${most}`);
    resources.requests[name] = most;
  }
  return { resources, warnings };
}

/** The manifest has the annotation that lifts one of the configuration's bounds. */
export function isExempt(cluster: ManagedCluster, annotation: string | undefined): boolean {
  return annotation !== undefined && cluster.annotations[annotation] === 'true';
}

/** For CPU and memory, `0` means "not set". */
function completed(asked: Amounts = {}, defaults: Amounts = {}): Record<string, string> {
  const isSet = (entry: [string, string | undefined]): entry is [string, string] => {
    const [name, amount] = entry;
    return Boolean(amount) && !(amount === '0' && (name === 'cpu' || name === 'memory'));
  };
  return Object.fromEntries([...Object.entries(defaults), ...Object.entries(asked)].filter(isSet));
}
