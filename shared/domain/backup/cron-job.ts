import type { ManagedCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import { childMarkers } from '../../contract/markers.ts';
import type { CronJob, Desired, Secret } from '../../contract/objects.ts';
import { baseLabels, childMetadata, fullLabels } from '../child-metadata.ts';
import type { Container, EnvVar, PodSpec } from '../workload/names.ts';
import { nodeAffinity, tolerations } from '../workload/placement.ts';
import { iamAnnotations, ownPodLabels, podAnnotations } from '../workload/pod-metadata.ts';
import { containerResources } from '../workload/resources.ts';
import { podSecurity, withSecurityPreset } from '../workload/security.ts';
import { additionalSecret, attach } from '../workload/volumes.ts';
import { cloudKeys, keysSecretName } from './environment.ts';

const application = { application: 'spilo-logical-backup' };

/** Kubernetes adds eleven characters to name a Job. */
const maxNameLength = 52;

export function cronJobName(cluster: ManagedCluster, config: Config): string {
  return (config.logical_backup_job_prefix + cluster.name).slice(0, maxNameLength).replace(/-+$/, '');
}

/** Selects the cluster's CronJob and its Jobs, whichever operator made them. */
export function backupSelector(cluster: ManagedCluster, config: Config) {
  return { ...baseLabels(cluster, config), ...application };
}

/** Undefined if the configuration holds no key. */
export function keysSecret(cluster: ManagedCluster, config: Config): Desired<Secret> | undefined {
  const keys = cloudKeys(config).map(([name, value]) => [name, Buffer.from(value).toString('base64')]);
  if (keys.length === 0) return undefined;
  const metadata = childMetadata(cluster, config, { name: keysSecretName(cluster), labels: application });
  return { metadata, type: 'Opaque', data: Object.fromEntries(keys) };
}

function container(config: Config, env: EnvVar[]): Container {
  return {
    name: 'logical-backup',
    image: config.logical_backup_docker_image,
    imagePullPolicy: 'IfNotPresent',
    env,
    resources: containerResources(config, {
      requests: { cpu: config.logical_backup_cpu_request, memory: config.logical_backup_memory_request },
      limits: { cpu: config.logical_backup_cpu_limit, memory: config.logical_backup_memory_limit },
    }),
    securityContext: {
      privileged: config.spilo_privileged,
      allowPrivilegeEscalation: config.spilo_allow_privilege_escalation ?? config.spilo_privileged,
      readOnlyRootFilesystem: false,
    },
  };
}

function podSpec(cluster: ManagedCluster, config: Config, env: EnvVar[]): PodSpec {
  // The script prefers a replica on its own node.
  const nearDatabase = {
    labelSelector: { matchLabels: baseLabels(cluster, config) },
    topologyKey: 'kubernetes.io/hostname',
  };
  const pod: PodSpec = {
    containers: [container(config, env)],
    restartPolicy: 'Never',
    serviceAccountName: config.pod_service_account_name,
    terminationGracePeriodSeconds: Math.floor(config.pod_terminate_grace_period / 1000),
    securityContext: podSecurity(cluster, config),
    affinity: {
      nodeAffinity: nodeAffinity(config),
      podAffinity: { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1, podAffinityTerm: nearDatabase }] },
    },
    tolerations: tolerations(cluster, config),
    topologySpreadConstraints: cluster.spec.topologySpreadConstraints,
  };
  return withSecurityPreset(cluster, attach(pod, additionalSecret(config)));
}

export function backupCronJob(cluster: ManagedCluster, config: Config, env: EnvVar[]): Desired<CronJob> {
  const labels = { ...fullLabels(cluster, config), ...application };
  const annotations = { ...podAnnotations(cluster, config), ...iamAnnotations(config) };
  const podMetadata = {
    namespace: cluster.namespace,
    labels: { ...ownPodLabels(cluster, config), ...labels },
    annotations,
  };
  return {
    metadata: childMetadata(cluster, config, { name: cronJobName(cluster, config), labels, annotations }),
    spec: {
      schedule: cluster.spec.logicalBackupSchedule ?? config.logical_backup_schedule,
      concurrencyPolicy: 'Forbid',
      successfulJobsHistoryLimit: config.logical_backup_successful_jobs_history_limit,
      failedJobsHistoryLimit: config.logical_backup_failed_jobs_history_limit,
      jobTemplate: {
        // The watcher follows the Jobs by this label.
        metadata: { labels: { ...labels, [childMarkers.cluster]: cluster.uid }, annotations },
        spec: {
          ttlSecondsAfterFinished: config.logical_backup_ttl_seconds_after_finished,
          template: { metadata: podMetadata, spec: podSpec(cluster, config, env) },
        },
      },
    },
  };
}
