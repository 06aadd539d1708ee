import { expect, test } from 'vitest';
import { resources } from '../../../shared/kube/resources.ts';
import { listAndWatch } from '../../../shared/kube/watch.ts';
import { eventually, useHerd } from '../../support/herd.ts';
import { followHistory } from '../../support/history.ts';

const herd = useHerd({ namespaces: ['openshift', 'prepared'] });

const key = (namespace = herd.namespace) => ({ namespace, name: 'postgres-pod' });
const account = (namespace) => herd.kube.get(resources.ServiceAccount, key(namespace));
const binding = (namespace) => herd.kube.get(resources.RoleBinding, key(namespace));
const define = (definition) =>
  herd.configure({
    pod_service_account_definition: JSON.stringify({ apiVersion: 'v1', kind: 'ServiceAccount', ...definition }),
  });

test('a namespace gets the account and its binding, and gets them back', async () => {
  await (await herd.postgresql('db')).ready();
  expect(await binding()).toMatchObject({
    roleRef: { kind: 'ClusterRole', name: 'postgres-pod' },
    subjects: [{ kind: 'ServiceAccount', name: 'postgres-pod' }],
  });
  await herd.kube.delete(resources.ServiceAccount, (await account()).metadata);
  await herd.kube.delete(resources.RoleBinding, (await binding()).metadata);
  await eventually(async () => expect([await account(), await binding()]).not.toContain(undefined));
});

test("an administrator's own account and binding are not touched", async () => {
  const metadata = key(herd.namespaces.prepared);
  const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'narrower' };
  const theirs = [
    await herd.kube.create(resources.ServiceAccount, { metadata }),
    await herd.kube.create(resources.RoleBinding, { metadata, roleRef }),
  ];
  await (await herd.postgresql('db', {}, { namespace: metadata.namespace })).ready();
  expect([await account(metadata.namespace), await binding(metadata.namespace)]).toEqual(theirs);
});

test('what others put on the account survives every update, and on the same key ours wins', async () => {
  const owner = {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    name: 'owner',
    uid: '00000000-0000-0000-0000-000000000002',
    controller: true,
  };
  const foreign = {
    metadata: { annotations: { foreign: 'stays', contested: 'theirs' }, ownerReferences: [owner] },
    secrets: [{ name: 'token' }],
    imagePullSecrets: [{ name: 'theirs' }],
  };
  await herd.kube.patch(resources.ServiceAccount, key(), foreign);

  await define({
    metadata: { annotations: { contested: 'ours', passing: 'yes' } },
    imagePullSecrets: [{ name: 'ours' }],
  });
  await eventually(async () =>
    expect(await account()).toMatchObject({
      metadata: { annotations: { foreign: 'stays', contested: 'ours', passing: 'yes' }, ownerReferences: [owner] },
      secrets: [{ name: 'token' }],
      imagePullSecrets: [{ name: 'theirs' }, { name: 'ours' }],
    }),
  );

  await define({ metadata: { annotations: { contested: 'ours' } } });
  await eventually(async () => expect((await account()).metadata.annotations).not.toHaveProperty('passing'));
  await herd.idle();
  expect(await account()).toMatchObject({
    ...foreign,
    metadata: { annotations: { foreign: 'stays' }, ownerReferences: [owner] },
  });
});

test('beside a controller that acts like OpenShift 4.16, 50 reconciles end with one pull Secret', async () => {
  const namespace = herd.namespaces.openshift;
  const reference = 'openshift.io/internal-registry-pull-secret-ref';
  const stop = new AbortController();
  let turn = Promise.resolve();
  const provide = async () => {
    const live = await account(namespace);
    if (!live || live.metadata.annotations?.[reference]) return;
    const { name } = (
      await herd.kube.create(resources.Secret, { metadata: { namespace, generateName: 'postgres-pod-dockercfg-' } })
    ).metadata;
    const patch = {
      metadata: { annotations: { [reference]: name } },
      secrets: [{ name }],
      imagePullSecrets: [...(live.imagePullSecrets ?? []), { name }],
    };
    await herd.kube.patch(resources.ServiceAccount, live.metadata, patch);
  };
  const onChange = () => {
    turn = turn.then(provide);
  };
  const controller = listAndWatch(
    herd.kube,
    resources.ServiceAccount,
    { namespace },
    { onListed: onChange, onListEnd() {}, onChange },
    { log: console, signal: stop.signal },
  );

  await (await herd.postgresql('db', {}, { namespace })).ready();
  // The order of the pull Secrets depends on who comes first.
  await eventually(async () => (await account(namespace)).metadata.annotations[reference] !== undefined);
  const history = await followHistory(herd.redis);
  for (let round = 1; round <= 50; round++) {
    await define({ metadata: { annotations: { round: String(round) } }, imagePullSecrets: [{ name: 'ours' }] });
    await eventually(async () => (await account(namespace)).metadata.annotations.round === String(round));
  }
  await herd.idle();
  stop.abort();
  await Promise.all([controller, turn]);

  const reconciles = (await history.jobs()).filter(
    ({ job, cluster }) => job === 'service-reconcile' && cluster.namespace === namespace,
  );
  expect(reconciles.length).toBeGreaterThanOrEqual(50);
  const pullSecrets = (await herd.kube.list(resources.Secret, { namespace }))
    .map(({ metadata }) => metadata.name)
    .filter((name) => name.includes('dockercfg'));
  expect(pullSecrets).toHaveLength(1);
  expect((await account(namespace)).imagePullSecrets).toEqual([{ name: pullSecrets[0] }, { name: 'ours' }]);
});

test('a binding to another role replaces ours', async () => {
  const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'other' };
  const definition = {
    kind: 'RoleBinding',
    metadata: { name: 'postgres-pod' },
    roleRef,
    subjects: [{ kind: 'ServiceAccount', name: 'postgres-pod' }],
  };
  await herd.configure({ pod_service_account_role_binding_definition: JSON.stringify(definition) });
  await eventually(async () => expect((await binding()).roleRef).toEqual(roleRef));
});
