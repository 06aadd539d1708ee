import type { Live } from '../../../../shared/contract/objects.ts';
import { foreignOwner } from '../../../../shared/domain/apply-plan.ts';
import {
  baseLabels,
  childMetadata,
  inheritedAnnotations,
  ownerReferences,
} from '../../../../shared/domain/child-metadata.ts';
import { serviceName } from '../../../../shared/domain/services/names.ts';
import { markOf, planMetadata } from '../../../../shared/domain/workload/live-metadata.ts';
import { isPatronis, type PatroniStore } from '../../../../shared/domain/workload/store.ts';
import { allFinished } from '../../../../shared/kube/children.ts';
import { type Resource, resources } from '../../../../shared/kube/resources.ts';
import { patchMetadata } from './live-objects.ts';
import type { Context, Observed } from './observe.ts';

/** Patroni writes these objects all the time, so pgherd only ever patches its own few keys into them. */
export async function syncPatroniObjects(context: Context, observed: Observed, store: PatroniStore, instances: number) {
  const { claims, members } = observed;
  const hasData = members.length > 0 || claims.some((claim) => !claim.metadata.deletionTimestamp);
  const kinds = { configmaps: [resources.ConfigMap], endpoints: [resources.Endpoints, resources.Service], etcd: [] };
  const roles = store === 'configmaps' ? [] : (['master', 'replica'] as const);
  await allFinished([
    ...(hasData || instances > 0 ? kinds[store] : []).map((resource) => syncState(context, resource, hasData)),
    ...roles.map((role) => syncEndpoints(context, role)),
  ]);
}

async function syncState(context: Context, resource: Resource, hasData: boolean): Promise<void> {
  const { cluster, config, kube, children } = context;
  const selection = { namespace: cluster.namespace, labels: baseLabels(cluster, config), metadataOnly: true };
  const objects = (await kube.list(resource, selection)).filter(({ metadata }) => isPatronis(metadata.name, cluster));
  const additions = {
    annotations: inheritedAnnotations(cluster, config),
    ownerReferences: ownerReferences(cluster, config),
  };

  // State that an earlier cluster of this name left would make the first pod wait for a leader that never comes.
  const isLeftover = ({ metadata }: Live) => !hasData && (metadata.creationTimestamp ?? '') <= cluster.createdAt;
  await allFinished(
    objects.map((object) =>
      isLeftover(object)
        ? children.remove(resource, object, { effect: { detail: 'left by an earlier cluster whose volumes are gone' } })
        : patchMetadata(context, resource, object, planMetadata(object.metadata, additions)),
    ),
  );
}

/** The primary's Endpoints hold the leader lock and the addresses, which Patroni fills in; Kubernetes fills the other. */
async function syncEndpoints(context: Context, role: 'master' | 'replica'): Promise<void> {
  const { cluster, config, kube, children } = context;
  const metadata = childMetadata(cluster, config, {
    name: serviceName(cluster, role),
    labels: { [config.pod_role_label]: role },
  });
  // Kubernetes copies the replica Service's labels to its Endpoints.
  const additions = role === 'master' ? metadata : { ...metadata, labels: {} };
  const live = await kube.get(resources.Endpoints, metadata);
  if (!live) {
    const annotations = { ...metadata.annotations, ...markOf(additions) };
    await children.apply(resources.Endpoints, { metadata: { ...metadata, annotations } }, undefined);
  } else if (!foreignOwner(live, cluster)) {
    await patchMetadata(context, resources.Endpoints, live, planMetadata(live.metadata, additions));
  }
}
