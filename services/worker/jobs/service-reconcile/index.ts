import type { ExternalCluster, ManagedCluster } from '../../../../shared/contract/cluster.ts';
import { childMarkers } from '../../../../shared/contract/markers.ts';
import { baseLabels, fullLabels } from '../../../../shared/domain/child-metadata.ts';
import type { ServiceRole } from '../../../../shared/domain/features.ts';
import { done } from '../../../../shared/domain/outcome.ts';
import { externalEndpoints, externalService } from '../../../../shared/domain/services/external-service.ts';
import { managedService } from '../../../../shared/domain/services/managed-service.ts';
import { serviceName } from '../../../../shared/domain/services/names.ts';
import { allFinished } from '../../../../shared/kube/children.ts';
import { resources } from '../../../../shared/kube/resources.ts';
import { findPatroniStore } from '../../../../shared/patroni/store.ts';
import type { Job, JobContext } from '../../job.ts';
import { applyService } from './apply-service.ts';
import { syncPodAccount, syncPodBinding } from './pod-account.ts';

/** The master and replica Services, and the account that the pods run as. A pooler's Service is the pooler job's. */
export const serviceReconcile: Job = {
  async run(context) {
    const { cluster } = context;
    if (cluster.kind === 'ExternalPostgres') await syncExternal({ ...context, cluster });
    else {
      const managed = { ...context, cluster };
      await allFinished([
        syncService(managed, 'master'),
        syncService(managed, 'replica'),
        syncPodAccount(context),
        syncPodBinding(context),
      ]);
    }
    return done();
  },
};

async function syncService(context: JobContext<ManagedCluster>, slot: ServiceRole): Promise<void> {
  const { cluster, config, kube, isNew } = context;
  const [live, selects] = await Promise.all([
    isNew ? undefined : kube.get(resources.Service, { namespace: cluster.namespace, name: serviceName(cluster, slot) }),
    // With any other store, Patroni writes the primary's address itself.
    slot === 'replica' || findPatroniStore(kube, cluster, config).then((store) => store === 'configmaps'),
  ]);
  const role = { [config.pod_role_label]: slot };
  const selector = selects ? { ...baseLabels(cluster, config), ...role } : undefined;
  const labels = { ...fullLabels(cluster, config), ...role };
  await applyService(context, managedService(cluster, config, { slot, selector, labels }, live), live);
}

async function syncExternal(context: JobContext<ExternalCluster>): Promise<void> {
  const { cluster, config, kube, children } = context;
  const [service, slice] = await Promise.all([
    kube.get(resources.Service, cluster),
    kube.get(resources.EndpointSlice, cluster),
  ]);
  await applyService(context, externalService(cluster, config), service);
  const desired = externalEndpoints(cluster, config);
  // The address type cannot be changed.
  const keep = desired?.addressType === slice?.addressType;
  if (!keep && slice?.metadata.annotations?.[childMarkers.owner]) await children.remove(resources.EndpointSlice, slice);
  if (desired) await children.apply(resources.EndpointSlice, desired, keep ? slice : undefined);
}
