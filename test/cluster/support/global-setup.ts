import type { TestProject } from 'vitest/node';
import { createKubectl, installCrds } from '../../../services/sandbox/kubectl.ts';
import { installPrograms, run } from '../../../services/sandbox/programs.ts';
import { crds } from '../../../shared/contract/crds.ts';
import { createAccounts } from '../../support/accounts.ts';
import { scratchDirectory } from '../../support/scratch.ts';

/** Builds the bin under test and prepares the cluster that KUBECONFIG names. */
export default async function setup(project: TestProject) {
  const { PGHERD_TEST_CLUSTER, KUBECONFIG: kubeconfig } = process.env;
  // A developer's KUBECONFIG may well name a cluster that matters.
  if (!PGHERD_TEST_CLUSTER || !kubeconfig) throw new Error('run these tests with `npm run test:cluster`');

  const scratch = scratchDirectory();
  const bin = await installPrograms({ env: process.env });
  const kubectl = createKubectl(bin, kubeconfig);
  const [accounts] = await Promise.all([
    createAccounts(kubectl, kubeconfig, scratch.path),
    installCrds(kubectl, crds()),
    run(process.execPath, ['deploy/build.mjs']),
  ]);
  project.provide('bin', bin);
  project.provide('scratch', scratch.path);
  project.provide('api', { kubeconfig, accounts });
  return () => scratch.remove();
}
