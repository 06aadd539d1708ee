import type { Cluster, ClusterRef } from '../../shared/contract/cluster.ts';
import type { Config } from '../../shared/contract/config/index.ts';
import type { ObservationType } from '../../shared/contract/events.ts';
import { childMarkers } from '../../shared/contract/markers.ts';
import type { Live, Pod } from '../../shared/contract/objects.ts';
import { digest } from '../../shared/domain/digest.ts';
import { podFingerprint, primaryFingerprint } from '../../shared/domain/pod-fingerprint.ts';
import { configReferences, manifestReferences, type Reference } from '../../shared/domain/references.ts';
import type { Selection } from '../../shared/kube/client.ts';
import { type Resource, resources } from '../../shared/kube/resources.ts';

/**
 * Objects reach clusters through topics. A source says which topics an object bears on, each with a version that
 * changes only when something that matters does; a cluster subscribes to topics, each with the event to raise.
 */
export interface Source {
  resource: Resource;
  selection: Selection;
  versions(object: Live): Record<string, string>;
  /** pgherd works without it: the kind may not be installed, or a namespaced installation may not read it. */
  optional?: boolean;
}

export type Subscriptions = [topic: string, raises: ObservationType][];

const owned = (kind: string, uid: string) => `${kind}@${uid}`;
const named = (kind: string, namespace: string, name: string) => (name === '*' ? kind : `${kind}/${namespace}/${name}`);
export const kindOf = (topic: string) => topic.split(/[@/]/, 1)[0];
export const leavingNode = (name: string) => `LeavingNode/${name}`;
export const podsOnNode = (name: string) => `PodsOnNode/${name}`;

/** Status is left out for the kinds whose controllers write it often and whose jobs do not read it. */
const specVersion = ({ metadata: { generation, labels, annotations, ownerReferences } }: Live) =>
  digest([generation, labels, annotations, ownerReferences]);
const wholeVersion = ({ metadata }: Live) => metadata.resourceVersion;

const childKinds = [
  { kind: 'Secret', raises: 'SecretEdited', version: wholeVersion },
  { kind: 'Service', raises: 'ServiceDrifted', version: wholeVersion },
  { kind: 'EndpointSlice', raises: 'ServiceDrifted', version: wholeVersion },
  { kind: 'StatefulSet', raises: 'WorkloadDrifted', version: specVersion },
  { kind: 'PodDisruptionBudget', raises: 'WorkloadDrifted', version: specVersion },
  { kind: 'Deployment', raises: 'PoolerObserved', version: wholeVersion },
  { kind: 'CronJob', raises: 'BackupObserved', version: wholeVersion },
  { kind: 'Job', raises: 'BackupObserved', version: wholeVersion },
  { kind: 'FabricEventStream', raises: 'StreamDrifted', version: specVersion },
] as const;

function childSource({ kind, version }: (typeof childKinds)[number], namespace: string | undefined): Source {
  // Any Secret may be one that a manifest names. Kubernetes copies a Service's labels to the slices that it manages.
  const labels = {
    Secret: undefined,
    EndpointSlice: `${childMarkers.cluster},endpointslice.kubernetes.io/managed-by=pgherd.io`,
  };
  return {
    resource: resources[kind],
    selection: {
      namespace,
      metadataOnly: true,
      labels: kind in labels ? labels[kind as keyof typeof labels] : childMarkers.cluster,
    },
    optional: kind === 'FabricEventStream',
    versions(object) {
      const { namespace, name, labels } = object.metadata;
      const uid = labels?.[childMarkers.cluster];
      return {
        ...(uid && { [owned(kind, uid)]: version(object) }),
        ...(kind === 'Secret' && { [named(kind, namespace, name)]: version(object) }),
      };
    },
  };
}

function podSource(config: Config, namespace: string | undefined): Source {
  const labels = [...Object.entries(config.cluster_labels).map((pair) => pair.join('=')), config.cluster_name_label];
  return {
    resource: resources.Pod,
    selection: { namespace, labels: labels.join(',') },
    versions(pod: Live<Pod>) {
      const cluster = pod.metadata.labels?.[config.cluster_name_label] ?? '';
      const topic = named('Pod', pod.metadata.namespace, cluster);
      const primary = primaryFingerprint(pod, config);
      return {
        [topic]: podFingerprint(pod, config),
        ...(primary && { [named('Primary', pod.metadata.namespace, cluster)]: primary }),
        ...(pod.spec?.nodeName && { [podsOnNode(pod.spec.nodeName)]: topic }),
      };
    },
  };
}

const nodeSource: Source = {
  resource: resources.Node,
  selection: { fields: 'spec.unschedulable=true', metadataOnly: true },
  optional: true,
  versions: ({ metadata }) => ({ [leavingNode(metadata.name)]: digest(metadata.labels) }),
};

function referenceSources(reference: Reference, namespaces: (string | undefined)[]): Source[] {
  const { kind, name } = reference;
  const covered =
    namespaces.includes(undefined) || reference.namespace === undefined || namespaces.includes(reference.namespace);
  if (kind === 'Secret' && covered) return [];
  return (reference.namespace ? [reference.namespace] : namespaces).map((namespace) => ({
    resource: resources[kind],
    selection: { namespace, fields: name === '*' ? undefined : `metadata.name=${name}`, metadataOnly: true },
    optional: kind === 'PostgresTeam',
    versions: (object) => ({ [named(kind, object.metadata.namespace, name)]: wholeVersion(object) }),
  }));
}

/** Everything to watch beside the manifests and the configuration. */
export function sourcesFor(config: Config, namespaces: (string | undefined)[], operatorNamespace: string): Source[] {
  return [
    ...namespaces.flatMap((namespace) => [
      ...childKinds.map((child) => childSource(child, namespace)),
      podSource(config, namespace),
    ]),
    ...configReferences(config, operatorNamespace).flatMap((reference) => referenceSources(reference, namespaces)),
    nodeSource,
  ];
}

/** `cluster` is undefined for an invalid manifest. */
export function subscriptionsOf(
  ref: ClusterRef,
  cluster: Cluster | undefined,
  config: Config,
  operatorNamespace: string,
): Subscriptions {
  const managed = ref.kind === 'postgresql';
  const references = [
    ...(managed ? configReferences(config, operatorNamespace) : []),
    ...(cluster ? manifestReferences(cluster) : []),
  ];
  const subscriptions: Subscriptions = [];
  for (const { kind, raises } of childKinds) subscriptions.push([owned(kind, ref.uid), raises]);
  for (const { kind, namespace = ref.namespace, name, raises } of references)
    subscriptions.push([named(kind, namespace, name), raises]);
  if (managed) {
    subscriptions.push([named('Pod', ref.namespace, ref.name), 'PodsChanged']);
    subscriptions.push([named('Primary', ref.namespace, ref.name), 'PrimaryChanged']);
  }
  return subscriptions;
}
