import type { ManagedCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import type { Deployment, Desired, Live, StatefulSet } from '../../contract/objects.ts';
import { quantityValue } from '../../contract/quantity.ts';
import {
  baseLabels,
  childMetadata,
  downscalerAnnotations,
  fullLabels,
  inheritedAnnotations,
} from '../child-metadata.ts';
import { digest } from '../digest.ts';
import { dataVolume, type PodTemplate } from './names.ts';
import { isExempt } from './resources.ts';

/** kube-downscaler sets this on what it has scaled down, and takes it off when it scales up again. */
const downscaledMark = 'downscaler/original-replicas';

/** The manifest's number, within the configuration's bounds. */
export function instanceCount(cluster: ManagedCluster, config: Config): number {
  const { numberOfInstances: asked, standby } = cluster.spec;
  if (isExempt(cluster, config.ignore_instance_limits_annotation_key) || (standby && asked === 1)) return asked;
  const capped = config.max_instances < 0 ? asked : Math.min(asked, config.max_instances);
  return Math.max(capped, config.min_instances);
}

/** A downscaler that the manifest's annotations address has the last word. */
export function unlessDownscaled(wanted: number, config: Config, live: StatefulSet | Deployment | undefined): number {
  const downscaled =
    live?.metadata?.annotations?.[downscaledMark] !== undefined && config.downscaler_annotations.length > 0;
  return downscaled ? Math.min(live.spec?.replicas ?? wanted, wanted) : wanted;
}

export function wantedReplicas(cluster: ManagedCluster, config: Config, live: StatefulSet | undefined): number {
  return unlessDownscaled(instanceCount(cluster, config), config, live);
}

export function claimMetadata(cluster: ManagedCluster, config: Config) {
  return { labels: fullLabels(cluster, config), annotations: inheritedAnnotations(cluster, config) };
}

export function statefulSet(
  cluster: ManagedCluster,
  config: Config,
  template: PodTemplate,
  replicas: number,
): Desired<StatefulSet> {
  const { size, storageClass, selector } = cluster.spec.volume;
  const { when_deleted, when_scaled } = config.persistent_volume_claim_retention_policy;
  const deletesWithCluster = when_deleted === 'delete' && config.enable_persistent_volume_claim_deletion;
  const claim = {
    metadata: { name: dataVolume, ...claimMetadata(cluster, config) },
    spec: {
      accessModes: ['ReadWriteOnce'],
      resources: { requests: { storage: size } },
      storageClassName: storageClass || undefined,
      selector,
      volumeMode: 'Filesystem',
    },
  };
  return {
    metadata: childMetadata(cluster, config, {
      name: cluster.name,
      annotations: downscalerAnnotations(cluster, config),
    }),
    spec: {
      replicas,
      serviceName: cluster.name,
      selector: { matchLabels: baseLabels(cluster, config) },
      template,
      volumeClaimTemplates: [claim],
      // The controller's own roll would restart the primary without a switchover.
      updateStrategy: { type: 'OnDelete' },
      podManagementPolicy: config.pod_management_policy === 'parallel' ? 'Parallel' : 'OrderedReady',
      persistentVolumeClaimRetentionPolicy: {
        whenDeleted: deletesWithCluster ? 'Delete' : 'Retain',
        whenScaled: when_scaled === 'delete' ? 'Delete' : 'Retain',
      },
    },
  };
}

/** The fields that differ and that Kubernetes does not let anyone change. */
export function frozenDifferences(desired: StatefulSet, live: StatefulSet): string[] {
  const frozen = ({ spec }: StatefulSet): Record<string, unknown> => {
    const claim = spec?.volumeClaimTemplates?.[0]?.spec;
    return {
      selector: spec?.selector.matchLabels,
      serviceName: spec?.serviceName,
      podManagementPolicy: spec?.podManagementPolicy,
      'volume size': quantityValue(claim?.resources?.requests?.storage),
      'storage class': claim?.storageClassName,
      'volume selector': [
        Object.entries(claim?.selector?.matchLabels ?? {}).sort(),
        claim?.selector?.matchExpressions ?? [],
      ],
    };
  };
  const [wanted, present] = [frozen(desired), frozen(live)];
  return Object.keys(wanted).filter((field) => digest(wanted[field]) !== digest(present[field]));
}

/** The claim template's labels and annotations are frozen too, but not worth a new StatefulSet: claims are patched. */
export function withFrozenMetadata(desired: Desired<StatefulSet>, live: Live<StatefulSet>): Desired<StatefulSet> {
  const updated = structuredClone(desired);
  const [claim] = updated.spec?.volumeClaimTemplates ?? [];
  const { labels, annotations } = live.spec?.volumeClaimTemplates?.[0]?.metadata ?? {};
  if (claim) claim.metadata = { name: dataVolume, labels, annotations };
  return updated;
}
