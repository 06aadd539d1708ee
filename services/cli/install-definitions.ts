import { z } from 'zod';
import { crds } from '../../shared/contract/crds.ts';
import { KubeClient } from '../../shared/kube/client.ts';
import { loadKubeConfig } from '../../shared/kube/kubeconfig.ts';
import { resource, resources } from '../../shared/kube/resources.ts';

const clusterRole = resource('rbac.authorization.k8s.io/v1', 'ClusterRole');
const roleSchema = z.looseObject({ metadata: z.looseObject({ name: z.string() }) });

/** The chart's hook. It does what Helm will not: update CRDs, and a role that another chart has left. */
export async function installDefinitions({ podRole }: { podRole?: string }): Promise<void> {
  const kube = new KubeClient(loadKubeConfig());
  for (const crd of crds()) {
    await kube.apply(resources.CustomResourceDefinition, crd);
    process.stdout.write(`applied CustomResourceDefinition ${crd.metadata.name}\n`);
  }
  if (podRole) {
    const role = await kube.apply(clusterRole, roleSchema.parse(JSON.parse(podRole)));
    process.stdout.write(`applied ClusterRole ${role.metadata.name}\n`);
  }
  await kube.close();
}
