import type { V1NodeAffinity } from '@kubernetes/client-node';
import type { ManagedCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import type { PodSpec } from './names.ts';

export function tolerations({ spec }: ManagedCluster, config: Config): PodSpec['tolerations'] {
  if (spec.tolerations?.length) return spec.tolerations;
  const { key, operator, value, effect } = config.toleration;
  return key || operator || value || effect ? [{ key, operator, value, effect }] : undefined;
}

/** `apartFrom` are the labels of the pods that must not share a node, where the configuration asks for that. */
export function affinity(
  cluster: ManagedCluster,
  config: Config,
  apartFrom: Record<string, string>,
): PodSpec['affinity'] {
  const podAntiAffinity = config.enable_pod_antiaffinity ? antiAffinity(config, apartFrom) : undefined;
  return { nodeAffinity: nodeAffinity(config, cluster.spec.nodeAffinity), podAntiAffinity };
}

function antiAffinity(config: Config, matchLabels: Record<string, string>) {
  const podAffinityTerm = { labelSelector: { matchLabels }, topologyKey: config.pod_antiaffinity_topology_key };
  return config.pod_antiaffinity_preferred_during_scheduling
    ? { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1, podAffinityTerm }] }
    : { requiredDuringSchedulingIgnoredDuringExecution: [podAffinityTerm] };
}

/** A manifest's affinity, combined with `node_readiness_label`. */
export function nodeAffinity(config: Config, own?: V1NodeAffinity): V1NodeAffinity | undefined {
  const labels = Object.entries(config.node_readiness_label);
  if (labels.length === 0) return own;
  const readiness = labels.map(([key, value]) => ({ key, operator: 'In', values: [value] }));
  const terms = own?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
  const merge = terms.length === 0 ? 'OR' : config.node_readiness_label_merge;
  if (merge === 'none') return own;

  const nodeSelectorTerms =
    merge === 'OR'
      ? [...terms, { matchExpressions: readiness }]
      : terms.map((term) => ({ ...term, matchExpressions: [...(term.matchExpressions ?? []), ...readiness] }));
  return { ...own, requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } };
}
