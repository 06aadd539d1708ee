import { image } from '../support/images.ts';

const common = {
  connection_pooler_image: image('pooler'),
  logical_backup_docker_image: image('logical-backup'),
  logical_backup_s3_bucket: 'dumps',
  enable_teams_api: 'false',
  resource_check_interval: '500ms',
};

export const configurations = {
  ConfigMaps: common,
  Endpoints: {
    ...common,
    kubernetes_use_configmaps: 'false',
    enable_master_load_balancer: 'false',
    enable_owner_references: 'true',
    enable_finalizers: 'true',
    enable_password_rotation: 'true',
    enable_readiness_probe: 'true',
    additional_owner_roles: 'cron_admin',
    inherited_labels: 'tier',
    inherited_annotations: 'owner',
    custom_service_annotations: 'scope:internal',
    infrastructure_roles_secret_name: 'robots',
    default_cpu_request: '0.01',
    default_memory_request: '50Mi',
  },
};

/** For `infrastructure_roles_secret_name`. */
export const robots = { user1: 'robot_metrics', password1: 'beep-boop', inrole1: 'robot_zmon' };

export const metadata = { labels: { tier: 'gold' }, annotations: { owner: 'ann' } };

export const shop = {
  postgresql: { version: '17', parameters: { max_connections: '120', work_mem: '8MB', shared_buffers: '24MB' } },
  users: {
    app: [],
    shop_owner: ['createdb'],
    boss: ['SUPERUSER', 'CREATEROLE'],
    readers: ['nologin'],
    steady: [],
    later: [],
  },
  databases: { shop: 'shop_owner' },
  usersWithSecretRotation: ['app', 'later'],
  usersWithInPlaceSecretRotation: ['steady'],
  preparedDatabases: {
    sales: {
      defaultUsers: true,
      extensions: { pg_trgm: 'public' },
      schemas: { data: {}, history: { defaultUsers: true }, raw: { defaultRoles: false } },
    },
  },
  connectionPooler: { numberOfInstances: 1 },
  enableLogicalBackup: true,
  logicalBackupSchedule: '0 0 29 2 *',
  enableReplicaLoadBalancer: true,
  enableMasterPoolerNodePort: true,
  allowedSourceRanges: ['10.0.0.0/8'],
  serviceAnnotations: { note: 'kept' },
  podAnnotations: { scrape: 'yes' },
  sidecars: [{ name: 'idle', image: image('busybox'), command: ['sh', '-c', 'trap exit TERM; sleep 9999 & wait'] }],
};

export const legacy = {
  postgresql: { version: '17', parameters: { password_encryption: 'md5' } },
  users: { old: [] },
  databases: { old: 'old' },
  preparedDatabases: {},
};
