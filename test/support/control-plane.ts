import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createKubectl, installCrds } from '../../services/sandbox/kubectl.ts';
import { createKubernetes, type KubernetesOptions } from '../../services/sandbox/kubernetes.ts';
import { crds } from '../../shared/contract/crds.ts';
import { createAccounts } from './accounts.ts';

const auditPolicy = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived', 'ResponseStarted'],
  rules: [{ level: 'None', users: ['system:apiserver'] }, { level: 'Metadata' }],
};

/** etcd and an API server that keeps an audit log, with pgherd's CRDs. */
export async function startControlPlane(options: KubernetesOptions & { crds?: boolean }) {
  const { bin, dir, apiServerArgs = [] } = options;
  const auditLog = join(dir, 'audit.log');
  const policyFile = join(dir, 'audit-policy.json');
  mkdirSync(dir, { recursive: true });
  writeFileSync(policyFile, JSON.stringify(auditPolicy));
  const audit = [`--audit-policy-file=${policyFile}`, `--audit-log-path=${auditLog}`, '--audit-log-maxsize=10000'];

  // Trades memory for CPU time, which is what the tests are short of.
  const env = { GOGC: '400' };
  const kubernetes = await createKubernetes({ ...options, env, apiServerArgs: [...audit, ...apiServerArgs] });
  await kubernetes.start();
  const kubectl = createKubectl(bin, kubernetes.kubeconfig);
  const [accounts] = await Promise.all([
    createAccounts(kubectl, kubernetes.kubeconfig, dir),
    options.crds !== false && installCrds(kubectl, crds()),
  ]);
  return { ...kubernetes, auditLog, accounts };
}
