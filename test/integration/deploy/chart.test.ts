// Helm against a real API server. No pod runs here, so pgherd runs as processes under the release's ServiceAccounts.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { applyObjects } from '../../../services/sandbox/kubectl.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { writeAccountKubeconfig } from '../../support/accounts.ts';
import { chart, helm } from '../../support/helm.ts';
import { useHerd } from '../../support/herd.ts';
import { leaveAnotherChartsDefinitions } from '../../support/other-chart.ts';

const herd = useHerd({ services: false, postgres: true, namespaces: ['other'], ownKubernetes: { crds: false } });

const release = (namespace: string, args: string[], values = {}) =>
  helm([...args, '--namespace', namespace], { values, kubeconfig: herd.api.kubeconfig });

const kubeconfigOf = (namespace: string, name: string) =>
  writeAccountKubeconfig(herd.kubectl, {
    kubeconfig: herd.api.kubeconfig,
    file: join(herd.dir, `${name}.kubeconfig`),
    account: { namespace, name },
  });

async function may(account: string, ...request: string[]) {
  const answer = herd.kubectl(['auth', 'can-i', ...request, `--as=system:serviceaccount:${account}`]);
  return (await answer.catch((refusal) => refusal.stdout)).startsWith('yes');
}

test('a default release installs and upgrades, and leaves what the databases need', async () => {
  // The harness's own.
  await herd.kubectl(['delete', 'clusterrole', 'postgres-pod']);
  await release('pgherd', ['install', 'pgherd', chart, '--create-namespace']);

  await herd.kubectl(['label', 'namespace', 'pgherd', 'pod-security.kubernetes.io/enforce=restricted']);
  const workloads = JSON.parse(await herd.kubectl(['get', 'deployments', '-n', 'pgherd', '-o', 'json'])).items;
  expect(workloads).toHaveLength(4);
  for (const { metadata, spec } of workloads) {
    const pod = { metadata: { namespace: 'pgherd', name: metadata.name }, spec: spec.template.spec };
    await herd.kube.create(resources.Pod, pod, { dryRun: true });
  }

  expect({
    dashboardReadsSecrets: await may('pgherd:pgherd-dashboard', 'get', 'secrets', '-n', 'pgherd'),
    dispatcherReadsManifests: await may('pgherd:pgherd-dispatcher', 'get', 'postgresqls'),
    watcherWritesSecrets: await may('pgherd:pgherd-watcher', 'patch', 'secrets'),
    workerBindsAdmin: await may('pgherd:pgherd-worker', 'bind', 'clusterroles/admin'),
    workerWritesSecrets: await may('pgherd:pgherd-worker', 'patch', 'secrets'),
  }).toEqual({
    dashboardReadsSecrets: false,
    dispatcherReadsManifests: false,
    watcherWritesSecrets: false,
    workerBindsAdmin: false,
    workerWritesSecrets: true,
  });

  const password = () =>
    herd.kubectl(['get', 'secret/pgherd-redis', '-n', 'pgherd', '-o', 'jsonpath={.data.password}']);
  const before = await password();
  await herd.kubectl(['scale', 'deployment/pgherd-worker', '-n', 'pgherd', '--replicas=4']);
  await release('pgherd', ['upgrade', 'pgherd', chart], { rbac: { createAggregateClusterRoles: true } });
  expect(await password()).toBe(before);
  const worker = await herd.kube.get(resources.Deployment, { namespace: 'pgherd', name: 'pgherd-worker' });
  expect(worker?.spec?.replicas).toBe(4);

  await release('pgherd', ['uninstall', 'pgherd']);
  await herd.kubectl(['get', 'clusterrole/postgres-pod', 'crd/postgresqls.acid.zalan.do']);
});

test("over another chart's definitions, the hook has the rights to bring them up to date", async () => {
  const crd = { name: 'postgresqls.acid.zalan.do' };
  const current = await herd.kube.get(resources.CustomResourceDefinition, crd);
  await leaveAnotherChartsDefinitions(herd);

  const install = ['install', 'second', chart, '--skip-crds', '--dry-run=server', '--output=json'];
  const hooks = JSON.parse(await release(herd.namespace, install)).hooks.map(({ manifest }) => parse(manifest));
  await applyObjects(herd.kubectl, hooks);
  const { serviceAccountName, containers } = hooks.find(({ kind }) => kind === 'Job').spec.template.spec;
  const KUBECONFIG = await kubeconfigOf(herd.namespace, serviceAccountName);
  expect(await herd.cli(containers[0].args, { env: { KUBECONFIG } })).toMatchObject({ code: 0, stderr: '' });

  expect((await herd.kube.get(resources.CustomResourceDefinition, crd))?.spec).toEqual(current?.spec);
  expect(await herd.kubectl(['get', 'clusterrole/postgres-pod', '--output=yaml'])).toContain('configmaps');
  expect(JSON.parse(await release(herd.namespace, install)).hooks ?? []).toEqual([]);
});

test('the plain manifests apply', async () => {
  const applied = await herd.kubectl(['apply', '--server-side', '--force-conflicts', '-n', 'pgherd', '-k', 'deploy']);
  expect(applied).toContain('deployment.apps/pgherd-worker');
});

test('a namespace administrator installs a namespaced release, and it converges both kinds', async () => {
  const namespace = herd.operatorNamespace;
  await herd.kubectl(['create', 'serviceaccount', 'tenant', '-n', namespace]);
  for (const name of [namespace, ...herd.watchedNamespaces]) {
    const binding = ['rolebinding', 'tenant', '--clusterrole=cluster-admin', `--serviceaccount=${namespace}:tenant`];
    await herd.kubectl(['create', ...binding, '-n', name]);
  }

  const values = {
    rbac: { namespaced: true },
    configKubernetes: { watched_namespace: herd.watchedNamespaces.join(', ') },
    configPgherd: { external_allowed_hosts: ['127.0.0.1'] },
  };
  const kubeconfig = await kubeconfigOf(namespace, 'tenant');
  await helm(['install', 'pgherd', chart, '--namespace', namespace, '--skip-crds'], { values, kubeconfig });

  const env = { POSTGRES_OPERATOR_CONFIGURATION_OBJECT: 'pgherd', CONFIG_MAP_NAME: '', WATCHED_NAMESPACE: '' };
  await Promise.all(
    ['watcher', 'dispatcher', 'worker', 'dashboard'].map(async (service) =>
      herd.start([service], { env: { ...env, KUBECONFIG: await kubeconfigOf(namespace, `pgherd-${service}`) } }),
    ),
  );
  const shop = await herd.external('shop', { users: { app: [] } });
  const db = await herd.postgresql('db', { users: { app: [] } }, { namespace: herd.namespaces.other });
  await Promise.all([shop.ready(), db.ready()]);
  expect(await herd.postgres.canLogIn(await shop.credential('app'))).toBe(true);
  expect(await may(`${db.namespace}:postgres-pod`, 'patch', 'configmaps', '-n', db.namespace)).toBe(true);
  expect(await may(`${namespace}:pgherd-worker`, 'get', 'secrets', '-n', 'default')).toBe(false);
  await Promise.all([shop.delete(), db.delete()]);
  expect(herd.logs()).not.toMatch(/forbidden/i);
});
