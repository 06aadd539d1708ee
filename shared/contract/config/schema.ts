import { z } from 'zod';
import { additions } from './keys/additions.ts';
import { awsOrGcp, logicalBackup } from './keys/backups.ts';
import { connectionPooler, postgresPodResources, scalyr } from './keys/containers.ts';
import { debug, general, loggingRestApi, majorVersionUpgrade, patroni, timeouts } from './keys/general.ts';
import { kubernetes } from './keys/kubernetes.ts';
import { teamsApi, users } from './keys/roles.ts';
import { loadBalancer } from './keys/services.ts';

/** The keys by their group in an OperatorConfiguration, where `general` is the top level. */
export const groups = {
  general,
  users,
  major_version_upgrade: majorVersionUpgrade,
  kubernetes,
  patroni,
  postgres_pod_resources: postgresPodResources,
  timeouts,
  load_balancer: loadBalancer,
  aws_or_gcp: awsOrGcp,
  logical_backup: logicalBackup,
  connection_pooler: connectionPooler,
  teams_api: teamsApi,
  logging_rest_api: loggingRestApi,
  debug,
  scalyr,
  pgherd: additions,
};

export type Group = keyof typeof groups;

export const configSchema = z.object({
  ...general,
  ...users,
  ...majorVersionUpgrade,
  ...kubernetes,
  ...patroni,
  ...postgresPodResources,
  ...timeouts,
  ...loadBalancer,
  ...awsOrGcp,
  ...logicalBackup,
  ...connectionPooler,
  ...teamsApi,
  ...loggingRestApi,
  ...debug,
  ...scalyr,
  ...additions,
});

export type Config = z.output<typeof configSchema>;
export type ConfigKey = keyof Config;

export const groupOf: ReadonlyMap<string, Group> = new Map(
  Object.entries(groups).flatMap(([group, keys]) => Object.keys(keys).map((key) => [key, group as Group] as const)),
);
