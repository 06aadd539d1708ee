import type { ManagedCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import { baseLabels, fullLabels, inheritedAnnotations } from '../child-metadata.ts';

type Strings = Record<string, string>;

export const iamRoleAnnotation = 'iam.amazonaws.com/role';

/** Patroni sets it on a pod that is being initialised, which the second disruption budget then protects. */
export const criticalOperationLabel = 'critical-operation';

/** For database, pooler and backup pods alike. */
export function podAnnotations(cluster: ManagedCluster, config: Config): Strings {
  return { ...config.custom_pod_annotations, ...cluster.spec.podAnnotations, ...inheritedAnnotations(cluster, config) };
}

/** For the pods that reach a bucket. */
export function iamAnnotations(config: Config): Strings {
  return config.kube_iam_role ? { [iamRoleAnnotation]: config.kube_iam_role } : {};
}

/** The keys of `podLabels` that would misdirect a Service or a budget. */
export function reservedPodLabels(cluster: ManagedCluster, config: Config): string[] {
  const reserved = [...Object.keys(baseLabels(cluster, config)), config.pod_role_label, criticalOperationLabel];
  return Object.keys(cluster.spec.podLabels ?? {}).filter((key) => reserved.includes(key));
}

/** The manifest's `podLabels`, to be laid under the labels that pgherd gives a pod. */
export function ownPodLabels(cluster: ManagedCluster, config: Config): Strings {
  const reserved = reservedPodLabels(cluster, config);
  return Object.fromEntries(Object.entries(cluster.spec.podLabels ?? {}).filter(([key]) => !reserved.includes(key)));
}

export function databasePodMetadata(cluster: ManagedCluster, config: Config) {
  return {
    labels: { ...ownPodLabels(cluster, config), ...fullLabels(cluster, config) },
    annotations: { ...podAnnotations(cluster, config), ...iamAnnotations(config) },
  };
}
