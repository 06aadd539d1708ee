import type { ManagedCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import { patroniPort } from '../../contract/patroni.ts';
import { describeProblem } from '../../contract/problem.ts';
import { fullLabels } from '../child-metadata.ts';
import { Stalled } from '../outcome.ts';
import { postgresPort } from '../services/names.ts';
import { withoutDormantFields } from './dormant-fields.ts';
import { markOf } from './live-metadata.ts';
import { type Container, type PodSpec, type PodTemplate, postgresContainer, postgresOf } from './names.ts';
import { ignoredParameters } from './parameters.ts';
import { affinity, tolerations } from './placement.ts';
import { databasePodMetadata, reservedPodLabels } from './pod-metadata.ts';
import { formatStamp, type PasswordChanges, passwordStamp, stampMark, stampOf } from './pod-stamp.ts';
import { type EnvFacts, postgresEnv } from './postgres-env.ts';
import { postgresResources } from './resources.ts';
import { containerSecurity, podSecurity, withSecurityPreset } from './security.ts';
import { sidecars } from './sidecars.ts';
import { attach, databaseAttachments, dataMount } from './volumes.ts';

export interface TemplateFacts extends EnvFacts {
  passwordChanges: PasswordChanges;
}

/** Spilo's bg_mon extension listens here. */
const monitorPort = 8080;

const readinessProbe = {
  httpGet: { path: '/readiness', port: patroniPort, scheme: 'HTTP' },
  initialDelaySeconds: 6,
  periodSeconds: 10,
  timeoutSeconds: 5,
  successThreshold: 1,
  failureThreshold: 3,
};

/** Apart from pgherd's annotations this equals what Zalando's operator builds, so either can follow the other. */
export function podTemplate(manifest: ManagedCluster, config: Config, facts: TemplateFacts) {
  const { cluster, ...dormant } = withoutDormantFields(manifest, config, facts.existing);
  refuseForbidden(cluster, config);
  const { resources, warnings: resourceWarnings } = postgresResources(cluster, config);
  const { attachments, warnings: volumeWarnings } = databaseAttachments(cluster, config);
  const postgres = { ...databaseContainer(cluster, config, facts), resources };
  const spec = withSecurityPreset(cluster, attach(podSpec(cluster, config, postgres), attachments));

  const { labels, annotations: own } = databasePodMetadata(cluster, config);
  /** What running pods are given without a restart. */
  const additions = { labels, annotations: { ...own, ...dormant.annotations } };
  const stamp = { ...stampOf({ spec }), ...passwordStamp(facts.passwordChanges, facts.existing) };
  const annotations = { ...additions.annotations, ...markOf(additions), [stampMark]: formatStamp(stamp) };
  const template: PodTemplate = { metadata: { namespace: cluster.namespace, labels, annotations }, spec };
  return {
    template,
    additions,
    warnings: [...dormant.warnings, ...resourceWarnings, ...volumeWarnings, ...idleFields(cluster, config)],
  };
}

function databaseContainer(cluster: ManagedCluster, config: Config, facts: EnvFacts): Container {
  const { spec } = cluster;
  return {
    name: postgresContainer,
    image: spec.dockerImage || config.docker_image,
    imagePullPolicy: 'IfNotPresent',
    ports: [patroniPort, postgresPort, monitorPort].map((containerPort) => ({ containerPort, protocol: 'TCP' })),
    env: postgresEnv(cluster, config, facts),
    envFrom: spec.envFrom,
    volumeMounts: [dataMount(cluster)],
    securityContext: containerSecurity(cluster, config, postgresOf(facts.existing)),
    readinessProbe: config.enable_readiness_probe ? readinessProbe : undefined,
    livenessProbe: spec.livenessProbe ?? config.liveness_probe,
  };
}

function podSpec(cluster: ManagedCluster, config: Config, postgres: Container): PodSpec {
  const { spec } = cluster;
  return {
    serviceAccountName: config.pod_service_account_name,
    terminationGracePeriodSeconds: Math.floor(config.pod_terminate_grace_period / 1000),
    initContainers: spec.initContainers,
    containers: [postgres, ...sidecars(cluster, config)],
    securityContext: podSecurity(cluster, config),
    affinity: affinity(cluster, config, fullLabels(cluster, config)),
    tolerations: tolerations(cluster, config),
    topologySpreadConstraints: spec.topologySpreadConstraints,
    schedulerName: spec.schedulerName || undefined,
    priorityClassName: spec.podPriorityClassName || config.pod_priority_class_name,
  };
}

function refuseForbidden({ spec }: ManagedCluster, config: Config): void {
  const refuse = (field: string, key: string) => {
    throw new Stalled('ForbiddenField', `spec.${field} is set, but the configuration has ${key}: false`);
  };
  if (spec.sidecars?.length && !config.enable_sidecars) refuse('sidecars', 'enable_sidecars');
  if (spec.initContainers?.length && !config.enable_init_containers) refuse('initContainers', 'enable_init_containers');
}

function idleFields(cluster: ManagedCluster, config: Config): string[] {
  const warnings = reservedPodLabels(cluster, config).map(
    (key) => `podLabels.${key} is left out: selectors rely on that label`,
  );
  if (cluster.spec.topologySpreadConstraints?.some(({ labelSelector }) => !labelSelector)) {
    warnings.push('a topology spread constraint without a labelSelector counts no pods, so it spreads none');
  }
  return [...warnings, ...ignoredParameters(cluster).map(describeProblem)];
}
