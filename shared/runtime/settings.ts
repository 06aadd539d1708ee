import { existsSync, readFileSync } from 'node:fs';
import { z } from 'zod';
import type { Config } from '../contract/config/index.ts';
import { jobKindSchema, jobKinds } from '../contract/jobs.ts';

const podNamespaceFile = '/var/run/secrets/kubernetes.io/serviceaccount/namespace';

const commaList = z.string().transform((list) => list.split(',').map((name) => name.trim()));

const environmentSchema = z.object({
  REDIS_URL: z.string().default('redis://127.0.0.1:6379'),
  OPERATOR_NAMESPACE: z.string().optional(),
  WATCHED_NAMESPACE: z.string().optional(),
  CONTROLLER_ID: z.string().default(''),
  CONFIG_MAP_NAME: z.string().optional(),
  POSTGRES_OPERATOR_CONFIGURATION_OBJECT: z.string().optional(),
  PGHERD_HTTP_HOST: z.string().default('127.0.0.1'),
  PGHERD_HTTP_PORT: z.coerce.number().int().min(0).max(65535).default(8080),
  PGHERD_DASHBOARD_HOSTS: z.string().default(''),
  PGHERD_LOG_LEVEL: z.enum(['debug', 'info', 'warn', 'error']).default('info'),
  PGHERD_QUEUES: commaList.pipe(z.array(jobKindSchema)).default([...jobKinds]),
  PGHERD_CONCURRENCY: z.coerce.number().int().min(1).optional(),
  PGHERD_EXTERNAL_ALLOWED_HOSTS: commaList.default([]),
  PGHERD_HISTORY_EVENTS: z.coerce.number().int().min(100).default(100_000),
});

export interface ConfigSource {
  kind: 'ConfigMap' | 'OperatorConfiguration';
  namespace: string;
  name: string;
}

export type Settings = ReturnType<typeof readSettings>;

/** An empty variable counts as unset, which is how Helm and Compose pass one that was left out. */
export function readSettings(environment: NodeJS.ProcessEnv) {
  const parsed = environmentSchema.safeParse(
    Object.fromEntries(Object.entries(environment).filter(([, value]) => value)),
  );
  if (!parsed.success) {
    throw new Error(parsed.error.issues.map(({ path, message }) => `${String(path[0])}: ${message}`).join('; '));
  }
  const env = parsed.data;
  const operatorNamespace =
    env.OPERATOR_NAMESPACE ??
    (existsSync(podNamespaceFile) ? readFileSync(podNamespaceFile, 'utf8').trim() : 'default');
  return {
    redisUrl: env.REDIS_URL,
    operatorNamespace,
    watchedNamespace: env.WATCHED_NAMESPACE,
    controllerId: env.CONTROLLER_ID,
    configSource:
      configSource('OperatorConfiguration', env.POSTGRES_OPERATOR_CONFIGURATION_OBJECT, operatorNamespace) ??
      configSource('ConfigMap', env.CONFIG_MAP_NAME, operatorNamespace),
    httpHost: env.PGHERD_HTTP_HOST,
    httpPort: env.PGHERD_HTTP_PORT,
    dashboardHosts: env.PGHERD_DASHBOARD_HOSTS.toLowerCase().split(/[\s,]+/),
    logLevel: env.PGHERD_LOG_LEVEL,
    queues: env.PGHERD_QUEUES,
    concurrency: env.PGHERD_CONCURRENCY,
    allowedHosts: env.PGHERD_EXTERNAL_ALLOWED_HOSTS,
    historyEvents: env.PGHERD_HISTORY_EVENTS,
  };
}

/** The environment's list of allowed hosts counts where the configuration has none. */
export function withAllowedHosts(config: Config, { allowedHosts }: Pick<Settings, 'allowedHosts'>): Config {
  return config.external_allowed_hosts.length > 0 ? config : { ...config, external_allowed_hosts: allowedHosts };
}

/** `name` or `namespace/name`. */
export function configSource(kind: ConfigSource['kind'], reference: string | undefined, ownNamespace: string) {
  if (!reference) return undefined;
  const [name = reference, namespace = ownNamespace] = reference.split('/').reverse();
  return { kind, namespace, name } satisfies ConfigSource;
}

/** The namespaces to watch; a single undefined one stands for all. The environment beats the configuration. */
export function watchedNamespaces(settings: Settings, configured: string | undefined): (string | undefined)[] {
  const names = (settings.watchedNamespace ?? configured ?? '')
    .split(',')
    .map((name) => name.trim())
    .filter(Boolean);
  if (names.includes('*')) return [undefined];
  return names.length > 0 ? [...new Set(names)] : [settings.operatorNamespace];
}
