import type { ClusterRef } from '../../../../shared/contract/cluster.ts';
import { finalizer } from '../../../../shared/contract/markers.ts';
import type { Live, Unparsed } from '../../../../shared/contract/objects.ts';
import type { KubeClient } from '../../../../shared/kube/client.ts';
import { unless } from '../../../../shared/kube/errors.ts';
import { resources } from '../../../../shared/kube/resources.ts';

/** Adds or removes our finalizer, and returns the manifest as it is then. */
export async function setFinalizer(kube: KubeClient, ref: ClusterRef, manifest: Live<Unparsed>, wanted: boolean) {
  const { finalizers: present = [], resourceVersion } = manifest.metadata;
  if (present.includes(finalizer) === wanted) return manifest;
  const finalizers = wanted ? [...present, finalizer] : present.filter((name) => name !== finalizer);
  return unless([404], kube.patch(resources[ref.kind], ref, { metadata: { resourceVersion, finalizers } }));
}
