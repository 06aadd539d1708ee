import { z } from 'zod';
import { container } from '../../embedded.ts';
import { maintenanceWindow } from '../../maintenance-window.ts';
import { majorVersion, text } from '../../values.ts';
import { duration, flag, integer, list, listOf, map, mode } from '../values.ts';

export const general = {
  docker_image: text.default('ghcr.io/zalando/spilo-18:4.1-p2').describe('Spilo image of the database pods.'),
  enable_lazy_spilo_upgrade: flag.default(false).describe('A new image waits until a pod restarts for another reason.'),
  enable_pgversion_env_var: flag.default(true).describe('Give Spilo the version as `PGVERSION`, not as a path.'),
  enable_spilo_wal_path_compat: flag.default(false).describe('Also look for WAL in the paths of Spilo before 13.'),
  enable_shm_volume: flag.default(true).describe('Mount memory at `/dev/shm`.'),
  enable_team_id_clustername_prefix: flag
    .default(false)
    .describe("Refuse clusters whose name does not start with their team's."),
  kubernetes_use_configmaps: flag
    .default(true)
    .describe('New clusters keep Patroni state in ConfigMaps, not Endpoints.'),
  etcd_host: text.optional().describe('Keep Patroni state in this etcd.'),
  min_instances: integer(-1).default(-1).describe('Fewest pods of a cluster. -1 sets no limit.'),
  max_instances: integer(-1).default(-1).describe('Most pods of a cluster. -1 sets no limit.'),
  ignore_instance_limits_annotation_key: text.optional().describe('Annotation that, as `"true"`, lifts those limits.'),
  ignore_resources_limits_annotation_key: text
    .optional()
    .describe('Annotation that, as `"true"`, lifts the bounds on resources.'),
  set_memory_request_to_limit: flag.default(false).describe('Raise each memory request to its limit.'),
  enable_maintenance_windows: flag.default(true).describe('Heed maintenance windows.'),
  maintenance_windows: listOf(maintenanceWindow).default([]).describe('Windows of clusters that name none.'),
  sidecars: z.array(container).default([]).describe('Containers added to every database pod.'),
  sidecar_docker_images: map.default({}).describe('Sidecars given by name and image alone.'),
  enable_crd_registration: flag.default(true).describe('Install the CRDs at start.'),
  crd_categories: list.default(['all']).describe('`kubectl get` categories of the CRDs.'),
  resync_period: duration.prefault('30m').describe('Time between checks of every cluster.'),
  repair_period: duration
    .refine((ms) => ms > 0, 'must be above zero')
    .prefault('5m')
    .describe('Time between checks of roles and databases for changes made by hand.'),
  workers: integer(1).default(8).describe('Clusters that are worked on at once.'),
};

export const majorVersionUpgrade = {
  major_version_upgrade_mode: mode(['off', 'manual', 'full'])
    .default('manual')
    .describe('`manual` follows the manifest. `full` also lifts versions below the minimal one.'),
  major_version_upgrade_team_allow_list: list.default([]).describe('Teams whose clusters are upgraded in mode `off`.'),
  minimal_major_version: majorVersion.default('14').describe('Lowest version that mode `full` leaves alone.'),
  target_major_version: majorVersion.default('18').describe('Version that mode `full` upgrades to.'),
};

export const patroni = {
  enable_patroni_failsafe_mode: flag.default(false).describe("Keep primaries up while Patroni's store is down."),
};

export const debug = {
  debug_logging: flag.default(true).describe('Log in detail.'),
  enable_database_access: flag.default(true).describe('Manage roles and databases. When false, no SQL is sent.'),
};

export const timeouts = {
  patroni_api_check_interval: duration.prefault('1s').describe('Time between tries of a call to Patroni.'),
  patroni_api_check_timeout: duration.prefault('5s').describe('How long a call to Patroni may take.'),
  pod_deletion_wait_timeout: duration.prefault('10m').describe('How long a pod may take to go.'),
  pod_label_wait_timeout: duration.prefault('10m').describe('How long a new pod may take to join its cluster.'),
  ready_wait_interval: duration.prefault('4s').describe('Time between checks that the CRD is served.'),
  ready_wait_timeout: duration.prefault('30s').describe('How long the CRD may take to be served.'),
  resource_check_interval: duration.prefault('3s').describe('Time between checks on an awaited object.'),
  resource_check_timeout: duration.prefault('10m').describe('How long an object is awaited.'),
};

export const loggingRestApi = {
  api_port: integer(0).default(8080).describe('Port of the REST API.'),
  cluster_history_entries: integer(0).default(1000).describe('Changes that the REST API shows for a cluster.'),
  ring_log_lines: integer(0).default(100).describe('Log entries that the REST API shows for a cluster.'),
};
