import type { TestProject } from 'vitest/node';
import { createKubectl, installCrds } from '../../../services/sandbox/kubectl.ts';
import { installPrograms, run } from '../../../services/sandbox/programs.ts';
import { crds } from '../../../shared/contract/crds.ts';
import { scratchDirectory } from '../../support/scratch.ts';

/** What Patroni needs. pgherd binds it in each namespace; the chart would install it. */
const podRole = {
  apiVersion: 'rbac.authorization.k8s.io/v1',
  kind: 'ClusterRole',
  metadata: { name: 'postgres-pod' },
  rules: [
    {
      apiGroups: [''],
      resources: ['endpoints', 'configmaps'],
      verbs: ['create', 'delete', 'deletecollection', 'get', 'list', 'patch', 'update', 'watch'],
    },
    { apiGroups: [''], resources: ['pods'], verbs: ['get', 'list', 'patch', 'update', 'watch'] },
    { apiGroups: [''], resources: ['services'], verbs: ['create'] },
  ],
};

/** Builds the bin under test and prepares the cluster that KUBECONFIG names. */
export default async function setup(project: TestProject) {
  const { PGHERD_TEST_CLUSTER, KUBECONFIG: kubeconfig } = process.env;
  // A developer's KUBECONFIG may well name a cluster that matters.
  if (!PGHERD_TEST_CLUSTER || !kubeconfig) throw new Error('run these tests with `npm run test:cluster`');

  const scratch = scratchDirectory();
  const bin = await installPrograms({ env: process.env });
  const kubectl = createKubectl(bin, kubeconfig);
  await Promise.all([
    installCrds(kubectl, crds()),
    kubectl(['apply', '--filename', '-'], JSON.stringify(podRole)),
    run(process.execPath, ['deploy/build.mjs']),
  ]);
  project.provide('bin', bin);
  project.provide('scratch', scratch.path);
  project.provide('api', { kubeconfig });
  return () => scratch.remove();
}
