import type { ConfigKey } from '../contract/config/index.ts';
import type { ManifestEventType, ObservationType } from '../contract/events.ts';
import { type JobKind, reconcileKinds } from '../contract/jobs.ts';

const credentials = ['secret-sync', 'user-init', 'password-rotation'] as const;
const pods = ['workload', 'pooler', 'logical-backup'] as const;
const children = ['secret-sync', 'service-reconcile', ...pods, 'streams'] as const;
const everything = [...reconcileKinds, 'status', 'deletion'] as const;

/** Which jobs each event affects. A new event type fails to compile until it has a row. */
export const routes: Record<ManifestEventType | ObservationType, readonly JobKind[]> = {
  ClusterAdded: reconcileKinds,
  UsersChanged: credentials,
  // They can rename a Secret that pods read.
  UserOptionsChanged: [...credentials, ...pods, 'streams'],
  // Owners are exempt from global rotation, and a Secret names its user's database.
  DatabasesChanged: credentials,
  RotationChanged: ['password-rotation'],
  ServerChanged: reconcileKinds,
  ServicesChanged: ['service-reconcile', 'pooler'],
  // A Secret's connection details name the port.
  ServiceOptionsChanged: ['service-reconcile', 'pooler', 'secret-sync', 'streams'],
  InstancesChanged: [...credentials, ...pods, 'streams'],
  PostgresChanged: ['workload', 'user-init', 'logical-backup', 'streams'],
  WorkloadChanged: ['workload'],
  PodSettingsChanged: pods,
  PoolerChanged: ['pooler', ...credentials],
  BackupChanged: ['logical-backup'],
  StreamsChanged: ['streams', 'workload', ...credentials],
  AnnotationsChanged: children,
  LabelsChanged: children,
  OwnersChanged: children,
  OtherFieldsChanged: [],
  // A job may have acted on a version of the manifest that the watcher never saw.
  EditsMissed: everything,
  PauseChanged: everything,
  FinalizerRemoved: ['status'],
  ReconcileRequested: everything,
  RotationRequested: ['password-rotation'],
  SwitchoverRequested: ['workload'],
  DeletionRequested: ['deletion'],

  SecretEdited: [...credentials, 'pooler'],
  ServiceDrifted: ['service-reconcile', 'pooler'],
  AccountDrifted: ['service-reconcile'],
  WorkloadDrifted: ['workload'],
  PoolerObserved: ['pooler'],
  BackupObserved: ['logical-backup'],
  StreamDrifted: ['streams'],
  PodsChanged: ['workload'],
  // A promoted replica may have missed the last password change.
  PrimaryChanged: ['user-init', 'password-rotation', 'pooler', 'streams'],
  PodEnvironmentChanged: ['workload', 'logical-backup'],
  TeamsChanged: ['user-init'],
};

/** The first match decides. A key that matches nothing affects every job, which is slower but never wrong. */
const configRoutes: [RegExp, readonly JobKind[]][] = [
  [/^(debug_logging|workers|api_port|ring_log_lines|cluster_history_entries|watched_namespace)$/, []],
  [/^(inherited_(labels|annotations)|downscaler_annotations|enable_owner_references)$/, children],
  [/^enable_finalizers$/, ['status']],
  [
    /_(load_balancer|node_port|dns_name_format)$|^(custom_service_annotations|db_hosted_zone|external_traffic)/,
    ['service-reconcile', 'pooler'],
  ],
  [/^(pod_service_account_.*definition|irsa_role_arn)$/, ['service-reconcile', 'workload']],
  [/password_rotation/, ['password-rotation']],
  [/^logical_backup_/, ['logical-backup']],
  [/^connection_pooler_(default|image|max|mode|number)/, ['pooler']],
  [/^(docker_image|sidecar|spilo_|default_(cpu|memory)|wal_|pdb_)|major_version/, pods],
];

export function jobsAffectedByConfig(keys: readonly (ConfigKey | string)[]): JobKind[] {
  const affected = keys.flatMap((key) => configRoutes.find(([pattern]) => pattern.test(key))?.[1] ?? everything);
  return [...new Set(affected)];
}
