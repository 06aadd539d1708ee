// The variables that tell Spilo where data comes from and where it is archived:
// https://github.com/zalando/spilo/blob/master/ENVIRONMENT.rst
import type { ManagedCluster, ManagedSpec } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import { templatedSecretName } from '../credentials/names.ts';
import { postgresPort } from '../services/names.ts';
import { fromSecret, variables } from './env-vars.ts';
import type { EnvVar } from './names.ts';

type Clone = NonNullable<ManagedSpec['clone']>;

const webIdentityTokenFile = '/var/run/secrets/eks.amazonaws.com/serviceaccount/token';

export function cloneEnv(cluster: ManagedCluster, config: Config): EnvVar[] {
  const { clone } = cluster.spec;
  if (!clone?.cluster) return [];
  return [
    ...variables({ CLONE_SCOPE: clone.cluster }),
    ...(clone.timestamp ? fromArchive(clone, config) : fromLiveCluster({ ...cluster, name: clone.cluster }, config)),
    ...webIdentity('CLONE', config),
  ];
}

function fromLiveCluster(source: ManagedCluster, config: Config): EnvVar[] {
  return [
    ...variables({
      CLONE_METHOD: 'CLONE_WITH_BASEBACKUP',
      CLONE_HOST: source.name,
      CLONE_PORT: String(postgresPort),
      CLONE_USER: config.replication_username,
    }),
    fromSecret('CLONE_PASSWORD', templatedSecretName(source, config, config.replication_username)),
  ];
}

function fromArchive(clone: Clone, config: Config): EnvVar[] {
  const location = clone.s3_wal_path
    ? { CLONE_WALE_S3_PREFIX: clone.s3_wal_path }
    : { ...configuredArchive(config), CLONE_WAL_BUCKET_SCOPE_SUFFIX: scopeSuffix(clone.uid) };
  const pathStyle = clone.s3_force_path_style;
  return variables({
    ...location,
    CLONE_METHOD: 'CLONE_WITH_WALE',
    CLONE_TARGET_TIME: clone.timestamp,
    CLONE_WAL_BUCKET_SCOPE_PREFIX: '',
    CLONE_AWS_ENDPOINT: clone.s3_endpoint || undefined,
    CLONE_WALE_S3_ENDPOINT: clone.s3_endpoint || undefined,
    CLONE_AWS_ACCESS_KEY_ID: clone.s3_access_key_id || undefined,
    CLONE_AWS_SECRET_ACCESS_KEY: clone.s3_secret_access_key || undefined,
    CLONE_AWS_S3_FORCE_PATH_STYLE: pathStyle === undefined ? undefined : String(Number(pathStyle)),
  });
}

function configuredArchive(config: Config): Record<string, string | undefined> {
  if (config.wal_s3_bucket) return { CLONE_WAL_S3_BUCKET: config.wal_s3_bucket };
  if (!config.wal_gs_bucket) return { CLONE_AZURE_STORAGE_ACCOUNT: config.wal_az_storage_account };
  return { CLONE_WAL_GS_BUCKET: config.wal_gs_bucket, CLONE_GOOGLE_APPLICATION_CREDENTIALS: config.gcp_credentials };
}

export function standbyEnv({ spec: { standby } }: ManagedCluster, config: Config): EnvVar[] {
  if (!standby) return [];
  const stream = standby.standby_host && {
    STANDBY_HOST: standby.standby_host,
    STANDBY_PORT: standby.standby_port || undefined,
    STANDBY_PRIMARY_SLOT_NAME: standby.standby_primary_slot_name || undefined,
  };
  const archive = (standby.s3_wal_path || standby.gs_wal_path) && {
    STANDBY_WALE_S3_PREFIX: standby.s3_wal_path || undefined,
    STANDBY_WALE_GS_PREFIX: standby.gs_wal_path || undefined,
    STANDBY_METHOD: 'STANDBY_WITH_WALE',
    STANDBY_WAL_BUCKET_SCOPE_PREFIX: '',
  };
  return [...variables({ ...stream, ...archive }), ...webIdentity('STANDBY', config)];
}

function webIdentity(prefix: string, { irsa_role_arn }: Config): EnvVar[] {
  if (!irsa_role_arn) return [];
  return variables({
    [`${prefix}_AWS_ROLE_ARN`]: irsa_role_arn,
    [`${prefix}_AWS_WEB_IDENTITY_TOKEN_FILE`]: webIdentityTokenFile,
  });
}

/** The UID in the path keeps a recreated cluster from writing into its predecessor's archive. */
export function archiveEnv(cluster: ManagedCluster, config: Config): EnvVar[] {
  const bucket = (kind: 'WAL' | 'LOG', name: string, value: string | undefined) =>
    value && {
      [name]: value,
      [`${kind}_BUCKET_SCOPE_SUFFIX`]: scopeSuffix(cluster.uid),
      [`${kind}_BUCKET_SCOPE_PREFIX`]: '',
    };
  return variables({
    ...bucket('WAL', 'WAL_S3_BUCKET', config.wal_s3_bucket),
    ...bucket('WAL', 'WAL_GS_BUCKET', config.wal_gs_bucket),
    ...bucket('WAL', 'AZURE_STORAGE_ACCOUNT', config.wal_az_storage_account),
    GOOGLE_APPLICATION_CREDENTIALS: config.gcp_credentials,
    ...bucket('LOG', 'LOG_S3_BUCKET', config.log_s3_bucket),
  });
}

function scopeSuffix(uid: string | undefined): string {
  return uid ? `/${uid}` : '';
}
