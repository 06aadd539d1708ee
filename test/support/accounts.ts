import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { serviceNames } from '../../services/cli/service-names.ts';
import { applyObjects, type Kubectl } from '../../services/sandbox/kubectl.ts';
import { loadKubeConfig } from '../../shared/kube/kubeconfig.ts';
import { render } from './helm.ts';

/** A kubeconfig for each service, and `all` for a process that runs several. */
export type Accounts = Record<string, string>;

const namespace = 'pgherd-test-accounts';

/** Writes a kubeconfig for the same cluster as `kubeconfig`, with a ServiceAccount's token. */
export async function writeAccountKubeconfig(
  kubectl: Kubectl,
  { kubeconfig, file, account }: { kubeconfig: string; file: string; account: { namespace: string; name: string } },
) {
  const token = await kubectl(['create', 'token', account.name, '--namespace', account.namespace, '--duration=12h']);
  const config = loadKubeConfig({ file: kubeconfig });
  config.users = config.users.map(({ name }) => ({ name, token: token.trim() }));
  writeFileSync(file, config.exportConfig(), { mode: 0o600 });
  return file;
}

/**
 * Accounts with the chart's verbs, so that any test fails where the code makes a call that deploy/chart/files/rules.yaml
 * does not allow. Tests choose their own namespaces and names, so those limits are lifted; the chart's tests keep them.
 */
export async function createAccounts(kubectl: Kubectl, kubeconfig: string, dir: string): Promise<Accounts> {
  const releases = await Promise.all([render(), render({ configTarget: 'ConfigMap' })]);
  const roles = releases.flat().filter(({ kind }) => kind === 'Role' || kind === 'ClusterRole');
  const rulesOf = (service: string) =>
    roles
      .filter(({ metadata }) => metadata.name.endsWith(`:${service}`))
      .flatMap(({ rules }) => rules.map((rule: object) => ({ ...rule, resourceNames: undefined })));

  const names = [...serviceNames, 'all'];
  const objects = names.flatMap((name) => {
    const apiVersion = 'rbac.authorization.k8s.io/v1';
    const metadata = { name: `${namespace}:${name}` };
    return [
      { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { namespace, name } },
      { apiVersion, kind: 'ClusterRole', metadata, rules: (name === 'all' ? serviceNames : [name]).flatMap(rulesOf) },
      {
        apiVersion,
        kind: 'ClusterRoleBinding',
        metadata,
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', ...metadata },
        subjects: [{ kind: 'ServiceAccount', namespace, name }],
      },
    ];
  });
  const podRole = roles.find(({ metadata }) => metadata.name === 'postgres-pod');
  await applyObjects(kubectl, [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } },
    podRole,
    ...objects,
  ]);

  const write = (name: string) =>
    writeAccountKubeconfig(kubectl, {
      kubeconfig,
      file: join(dir, `${name}.kubeconfig`),
      account: { namespace, name },
    });
  return Object.fromEntries(await Promise.all(names.map(async (name) => [name, await write(name)])));
}
