// The variables that Zalando's logical-backup image reads.
import type { ManagedCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import { postgresPort } from '../services/names.ts';
import { fromField, fromSecret, passwordOf, variables } from '../workload/env-vars.ts';
import type { EnvVar } from '../workload/names.ts';
import { majorVersion } from '../workload/version.ts';

/** Holds the configuration's cloud keys, so that they stand in no CronJob, Job or pod. */
export const keysSecretName = (cluster: Pick<ManagedCluster, 'name'>) => `${cluster.name}-backup-keys`;

/** The keys that the configured provider needs, by variable. */
export function cloudKeys(config: Config): [name: string, value: string][] {
  const byProvider: Record<Config['logical_backup_provider'], Record<string, string | undefined>> = {
    s3: {
      AWS_ACCESS_KEY_ID: config.logical_backup_s3_access_key_id,
      AWS_SECRET_ACCESS_KEY: config.logical_backup_s3_secret_access_key,
    },
    gcs: {},
    az: { LOGICAL_BACKUP_AZURE_STORAGE_ACCOUNT_KEY: config.logical_backup_azure_storage_account_key },
  };
  return Object.entries(byProvider[config.logical_backup_provider]).flatMap(([name, value]) =>
    value ? [[name, value]] : [],
  );
}

/** The image's script stops at a variable that is not set, so most are set even when empty. */
function providerValues({ spec }: ManagedCluster, config: Config): Record<string, string | undefined> {
  switch (config.logical_backup_provider) {
    case 's3':
      return {
        LOGICAL_BACKUP_S3_REGION: config.logical_backup_s3_region ?? '',
        LOGICAL_BACKUP_S3_ENDPOINT: config.logical_backup_s3_endpoint ?? '',
        LOGICAL_BACKUP_S3_SSE: config.logical_backup_s3_sse ?? '',
        LOGICAL_BACKUP_S3_RETENTION_TIME:
          spec.logicalBackupRetention || (config.logical_backup_s3_retention_time ?? ''),
      };
    case 'gcs':
      return { LOGICAL_BACKUP_GOOGLE_APPLICATION_CREDENTIALS: config.logical_backup_google_application_credentials };
    case 'az':
      return {
        LOGICAL_BACKUP_AZURE_STORAGE_ACCOUNT_NAME: config.logical_backup_azure_storage_account_name ?? '',
        LOGICAL_BACKUP_AZURE_STORAGE_CONTAINER: config.logical_backup_azure_storage_container ?? '',
      };
  }
}

/** `overrides` come from `logical_backup_cronjob_environment_secret`, and replace variables of the same name. */
export function backupEnv(cluster: ManagedCluster, config: Config, overrides: EnvVar[]): EnvVar[] {
  const own = [
    ...variables({ SCOPE: cluster.name, CLUSTER_NAME_LABEL: config.cluster_name_label }),
    fromField('POD_NAMESPACE', 'metadata.namespace'),
    ...variables({
      PG_VERSION: majorVersion(cluster, config),
      // The script connects to a pod, not to a Service.
      PGPORT: String(postgresPort),
      PGUSER: config.super_username,
      PGDATABASE: 'postgres',
      PGSSLMODE: 'require',
    }),
    passwordOf('PGPASSWORD', cluster, config, config.super_username),
    ...variables({
      LOGICAL_BACKUP_PROVIDER: config.logical_backup_provider,
      LOGICAL_BACKUP_S3_BUCKET: config.logical_backup_s3_bucket ?? '',
      LOGICAL_BACKUP_S3_BUCKET_PREFIX: config.logical_backup_s3_bucket_prefix,
      LOGICAL_BACKUP_S3_BUCKET_SCOPE_SUFFIX: `/${cluster.uid}`,
      ...providerValues(cluster, config),
    }),
    ...cloudKeys(config).map(([name]) => fromSecret(name, keysSecretName(cluster), name)),
  ];
  return [...own.filter(({ name }) => !overrides.some((override) => override.name === name)), ...overrides];
}

/** Settings with which a backup would fail, or would not do what was asked. */
export function backupWarnings({ spec }: ManagedCluster, config: Config, env: EnvVar[]): string[] {
  const provider = config.logical_backup_provider;
  const [variable, key] =
    provider === 'az'
      ? ['LOGICAL_BACKUP_AZURE_STORAGE_CONTAINER', 'logical_backup_azure_storage_container']
      : ['LOGICAL_BACKUP_S3_BUCKET', 'logical_backup_s3_bucket'];
  const warnings: string[] = [];
  if (env.some(({ name, value }) => name === variable && value === ''))
    warnings.push(`backups have nowhere to go: set ${key}`);
  if (spec.logicalBackupRetention && provider !== 's3')
    warnings.push(
      `logicalBackupRetention has no effect with the provider ${provider}; give the bucket a lifecycle rule`,
    );
  return warnings;
}
