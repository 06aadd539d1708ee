import type { ExternalCluster, ManagedCluster } from '../contract/cluster.ts';
import type { Config } from '../contract/config/index.ts';
import type { ManifestEventType } from '../contract/events.ts';
import type { JobKind } from '../contract/jobs.ts';
import { requests } from '../contract/markers.ts';
import type { Metadata } from '../contract/objects.ts';
import { isDownscalerAnnotation } from './child-metadata.ts';
import { digest, isRecord } from './digest.ts';
import { routes } from './routes.ts';

type SpecField = keyof ManagedCluster['spec'] | keyof ExternalCluster['spec'];

/** The event that an edit of each field raises. A new field fails to compile until it has a row. */
const specEvents: Record<SpecField, ManifestEventType> = {
  server: 'ServerChanged',
  standby: 'ServerChanged',
  teamId: 'ServerChanged',
  users: 'UsersChanged',
  userDefaults: 'UsersChanged',
  userOptions: 'UserOptionsChanged',
  databases: 'DatabasesChanged',
  preparedDatabases: 'DatabasesChanged',
  databaseOptions: 'DatabasesChanged',
  usersIgnoringSecretRotation: 'RotationChanged',
  usersWithInPlaceSecretRotation: 'RotationChanged',
  usersWithSecretRotation: 'RotationChanged',
  allowedSourceRanges: 'ServicesChanged',
  enableMasterLoadBalancer: 'ServicesChanged',
  enableMasterNodePort: 'ServicesChanged',
  enableMasterPoolerLoadBalancer: 'ServicesChanged',
  enableMasterPoolerNodePort: 'ServicesChanged',
  enableReplicaLoadBalancer: 'ServicesChanged',
  enableReplicaNodePort: 'ServicesChanged',
  enableReplicaPoolerLoadBalancer: 'ServicesChanged',
  enableReplicaPoolerNodePort: 'ServicesChanged',
  masterNodePort: 'ServicesChanged',
  masterPoolerNodePort: 'ServicesChanged',
  masterServiceAnnotations: 'ServicesChanged',
  replicaNodePort: 'ServicesChanged',
  replicaPoolerNodePort: 'ServicesChanged',
  replicaServiceAnnotations: 'ServicesChanged',
  serviceAnnotations: 'ServicesChanged',
  services: 'ServiceOptionsChanged',
  numberOfInstances: 'InstancesChanged',
  postgresql: 'PostgresChanged',
  additionalVolumes: 'PodSettingsChanged',
  env: 'PodSettingsChanged',
  nodeAffinity: 'PodSettingsChanged',
  podAnnotations: 'PodSettingsChanged',
  podLabels: 'PodSettingsChanged',
  podPriorityClassName: 'PodSettingsChanged',
  podSecurity: 'PodSettingsChanged',
  resources: 'PodSettingsChanged',
  schedulerName: 'PodSettingsChanged',
  spiloFSGroup: 'PodSettingsChanged',
  spiloRunAsGroup: 'PodSettingsChanged',
  spiloRunAsUser: 'PodSettingsChanged',
  tls: 'PodSettingsChanged',
  tolerations: 'PodSettingsChanged',
  topologySpreadConstraints: 'PodSettingsChanged',
  clone: 'WorkloadChanged',
  dockerImage: 'WorkloadChanged',
  enableShmVolume: 'WorkloadChanged',
  envFrom: 'WorkloadChanged',
  initContainers: 'WorkloadChanged',
  livenessProbe: 'WorkloadChanged',
  maintenanceWindows: 'WorkloadChanged',
  patroni: 'WorkloadChanged',
  sidecars: 'WorkloadChanged',
  volume: 'WorkloadChanged',
  connectionPooler: 'PoolerChanged',
  enableConnectionPooler: 'PoolerChanged',
  enableReplicaConnectionPooler: 'PoolerChanged',
  enableLogicalBackup: 'BackupChanged',
  logicalBackupRetention: 'BackupChanged',
  logicalBackupSchedule: 'BackupChanged',
  streams: 'StreamsChanged',
};

const requestEvents = new Map<string, ManifestEventType>([
  [requests.reconcile, 'ReconcileRequested'],
  [requests.paused, 'PauseChanged'],
  [requests.switchover, 'SwitchoverRequested'],
  [requests.deleteData, 'DeletionRequested'],
  ['last-major-upgrade-failure', 'WorkloadChanged'],
]);

const [specPrefix, annotationPrefix, labelPrefix] = ['spec.', 'annotations.', 'labels.'];
const ownersPath = 'ownerReferences';
export const deletionPath = 'deletionTimestamp';
export const annotationPath = (key: string) => annotationPrefix + key;
export const isSpecPath = (path: string) => path.startsWith(specPrefix);
export const pausedDigest = digest('true');

/** It restates other changes. */
const unwatchedAnnotation = 'kubectl.kubernetes.io/last-applied-configuration';

function digestsOf(prefix: string, fields: unknown): Record<string, string> {
  const entries = isRecord(fields) ? Object.entries(fields) : [];
  return Object.fromEntries(entries.map(([key, value]) => [prefix + key, digest(value)]));
}

export const specDigests = (spec: unknown) => digestsOf(specPrefix, spec);

export function metadataDigests({ annotations, labels, ownerReferences, deletionTimestamp }: Metadata) {
  const digests = { ...digestsOf(annotationPrefix, annotations), ...digestsOf(labelPrefix, labels) };
  delete digests[annotationPath(unwatchedAnnotation)];
  if (ownerReferences) digests[ownersPath] = digest(ownerReferences);
  if (deletionTimestamp) digests[deletionPath] = digest(true);
  return digests;
}

/** A field that has no row is misspelt or retired. A retired name stands for a real field, so every job looks. */
function specEvent(field: string): ManifestEventType {
  return Object.hasOwn(specEvents, field) ? specEvents[field as SpecField] : 'ServerChanged';
}

function annotationEvents(key: string, config: Config): ManifestEventType[] {
  const concerns: [boolean, ManifestEventType | undefined][] = [
    [true, requestEvents.get(key)],
    [/^(pgherd\.io\/(rotate|revoke)|(rotate|revoke)\.pgherd\.io\/)/.test(key), 'RotationRequested'],
    [config.inherited_annotations.includes(key) || isDownscalerAnnotation(key, config), 'AnnotationsChanged'],
    [[config.delete_annotation_date_key, config.delete_annotation_name_key].includes(key), 'DeletionRequested'],
    [
      [config.ignore_instance_limits_annotation_key, config.ignore_resources_limits_annotation_key].includes(key),
      'InstancesChanged',
    ],
  ];
  return concerns.flatMap(([applies, type]) => (applies && type ? [type] : []));
}

/** The events that a change at `path` raises. */
export function eventsForPath(path: string, config: Config): ManifestEventType[] {
  if (isSpecPath(path)) return [specEvent(path.slice(specPrefix.length))];
  if (path === ownersPath) return ['OwnersChanged'];
  if (path === deletionPath) return ['DeletionRequested'];
  if (path.startsWith(labelPrefix)) {
    return [config.inherited_labels.includes(path.slice(labelPrefix.length)) ? 'LabelsChanged' : 'OtherFieldsChanged'];
  }
  const types = annotationEvents(path.slice(annotationPrefix.length), config);
  return types.length > 0 ? types : ['OtherFieldsChanged'];
}

/**
 * A digest of the spec fields whose edits reach a job kind. While it stays the same, that kind's last report holds
 * for the newer generation too.
 */
export function inputsDigest(kind: JobKind, spec: unknown): string {
  const fields = isRecord(spec) ? Object.entries(spec) : [];
  return digest(Object.fromEntries(fields.filter(([field]) => routes[specEvent(field)].includes(kind))));
}
