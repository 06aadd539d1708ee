import type { Cluster } from '../contract/cluster.ts';
import type { Config } from '../contract/config/index.ts';
import type { OwnerReference } from '../contract/objects.ts';

type Strings = Record<string, string>;

export function pick(source: Strings, keys: readonly string[]): Strings {
  return Object.fromEntries(Object.entries(source).filter(([key]) => keys.includes(key)));
}

/** The labels that select a cluster's database pods. */
export function baseLabels(cluster: Pick<Cluster, 'name'>, config: Config): Strings {
  return { ...config.cluster_labels, [config.cluster_name_label]: cluster.name };
}

/** The labels that describe a child: the base ones, the team and the inherited ones. */
export function fullLabels(cluster: Cluster, config: Config): Strings {
  const team: Strings = cluster.kind === 'postgresql' ? { team: cluster.spec.teamId } : {};
  return { ...baseLabels(cluster, config), ...team, ...pick(cluster.labels, config.inherited_labels) };
}

export function inheritedAnnotations(cluster: Cluster, config: Config): Strings {
  return pick(cluster.annotations, config.inherited_annotations);
}

/** A child that carried one of these would be claimed, and then pruned, by Argo CD or Flux. */
const trackingKey = /^(argocd\.argoproj\.io|(kustomize|helm)\.toolkit\.fluxcd\.io)\//;

export function isDownscalerAnnotation(key: string, config: Config): boolean {
  if (trackingKey.test(key)) return config.downscaler_annotations.includes(key);
  return config.downscaler_annotations.some((pattern) => new RegExp(pattern).test(key));
}

export function downscalerAnnotations(cluster: Cluster, config: Config): Strings {
  return Object.fromEntries(Object.entries(cluster.annotations).filter(([key]) => isDownscalerAnnotation(key, config)));
}

/** The manifest's own owners and, where enabled, the manifest as controller. An object has at most one controller. */
export function ownerReferences(cluster: Cluster, config: Config): OwnerReference[] {
  if (!config.enable_owner_references) return cluster.ownerReferences;
  const { apiVersion, kind, name, uid } = cluster;
  const inherited = cluster.ownerReferences.map(({ controller: _, ...reference }) => reference);
  return [...inherited, { apiVersion, kind, name, uid, controller: true }];
}

interface ChildOptions {
  name: string;
  namespace?: string;
  /** Laid over the full labels. */
  labels?: Strings;
  /** Laid under the inherited annotations. */
  annotations?: Strings;
  /** The object must survive the manifest, so it gets no owner that the garbage collector would follow. */
  outlivesManifest?: boolean;
}

export function childMetadata(cluster: Cluster, config: Config, options: ChildOptions) {
  const namespace = options.namespace ?? cluster.namespace;
  const collectable = !options.outlivesManifest && namespace === cluster.namespace;
  return {
    name: options.name,
    namespace,
    labels: { ...fullLabels(cluster, config), ...options.labels },
    annotations: { ...options.annotations, ...inheritedAnnotations(cluster, config) },
    ownerReferences: collectable ? ownerReferences(cluster, config) : [],
  };
}
