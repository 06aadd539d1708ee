import { expect, test } from 'vitest';
import { resources } from '../../../shared/kube/resources.ts';
import { useHerd } from '../../support/herd.ts';

const herd = useHerd({
  config: { inherited_annotations: 'owner', downscaler_annotations: 'downscaler/.*,tracking,prune' },
});

const named = (name: string) => ({ namespace: herd.namespace, name });
const statefulSet = (name: string) => herd.kube.get(resources.StatefulSet, named(name));
const budget = (name: string) => herd.kube.get(resources.PodDisruptionBudget, named(name));
const postgresOf = async (name: string) => (await statefulSet(name)).spec.template.spec.containers[0];
const variableOf = async (name: string, variable: string) =>
  (await postgresOf(name)).env.find((entry) => entry.name === variable);

async function created(name: string, spec = {}, metadata = {}) {
  const cluster = await herd.postgresql(name, spec, metadata);
  await cluster.condition('WorkloadReady');
  return cluster;
}

test('a converged workload costs no write', async () => {
  const db = await created('quiet', {
    resources: { requests: { cpu: 0.5, memory: '1.5Gi' } },
    env: [{ name: 'EMPTY', value: '' }],
    sidecars: [{ name: 'agent', image: 'agent:1', ports: [{ containerPort: 9187 }] }],
    additionalVolumes: [{ name: 'tmp', mountPath: '/scratch', volumeSource: { emptyDir: {} } }],
  });
  await herd.idle();
  const recording = herd.record();
  await db.annotate({ 'pgherd.io/reconcile': '1' });
  await expect
    .poll(async () => (await recording.kubeRequests()).some(({ resource }) => resource === 'statefulsets'))
    .toBe(true);
  await herd.idle();
  expect(await recording.kubeWrites()).toEqual([]);
});

test('budgets protect the primary and critical operations, unless there are no pods', async () => {
  const db = await created('guarded');
  const limits = async () => [
    (await budget('postgres-guarded-pdb')).spec.minAvailable,
    (await budget('postgres-guarded-critical-op-pdb')).spec.maxUnavailable,
  ];
  expect(await limits()).toEqual([0, '100%']);
  await db.patch({ spec: { numberOfInstances: 2 } });
  await expect.poll(limits).toEqual([1, 0]);
  await db.condition('Ready', { status: 'False' });
  await db.edit({ numberOfInstances: 0 });
});

test('edits and deletions by others are undone, and their additions stay', async () => {
  await created('drifting');
  await herd.kubectl(['annotate', 'statefulset', 'drifting', 'foreign=stays']);
  await herd.kubectl(['set', 'image', 'statefulset/drifting', 'postgres=other:1']);
  await herd.kubectl(['delete', 'pdb', 'postgres-drifting-pdb']);
  await expect.poll(async () => (await postgresOf('drifting')).image).toContain('spilo');
  await expect.poll(() => budget('postgres-drifting-pdb')).toBeDefined();
  expect((await statefulSet('drifting')).metadata.annotations.foreign).toBe('stays');
});

test('only a change that Kubernetes forbids replaces the StatefulSet, and never with an invalid one', async () => {
  const db = await created('frozen');
  const { uid } = (await statefulSet('frozen')).metadata;
  await db.annotate({ owner: 'ann' });
  await expect.poll(async () => (await statefulSet('frozen')).spec.template.metadata.annotations.owner).toBe('ann');

  await db.patch({ spec: { volume: { size: '2Gi' }, podLabels: { 'not a label': 'x' } } });
  await db.condition('WorkloadReady', { status: 'False', message: expect.stringContaining('not a label') });
  expect((await statefulSet('frozen')).metadata.uid).toBe(uid);

  await db.edit({ podLabels: null });
  expect((await statefulSet('frozen')).spec.volumeClaimTemplates[0].spec.resources.requests.storage).toBe('2Gi');
});

test('a downscaler gets its annotations, and its scaling stands until it lets go', async () => {
  const db = await created('nightly', { numberOfInstances: 2 }, { annotations: { 'downscaler/uptime': 'Mon-Fri' } });
  expect((await statefulSet('nightly')).metadata.annotations['downscaler/uptime']).toBe('Mon-Fri');
  const patch = (patch: object) => herd.kube.patch(resources.StatefulSet, db, patch);
  await patch({ metadata: { annotations: { 'downscaler/original-replicas': '2' } }, spec: { replicas: 0 } });
  await db.condition('WorkloadReady', { status: 'True' });
  expect((await statefulSet('nightly')).spec.replicas).toBe(0);

  await patch({ metadata: { annotations: { 'downscaler/original-replicas': null } } });
  await expect.poll(async () => (await statefulSet('nightly')).spec.replicas).toBe(2);
  await db.edit({ numberOfInstances: 0 });
});

test("Argo CD's and Flux's tracking keys stay on the manifest, even where a pattern matches them", async () => {
  await created(
    'tracked',
    {},
    {
      labels: { 'app.kubernetes.io/instance': 'shop', 'kustomize.toolkit.fluxcd.io/name': 'shop' },
      annotations: {
        'argocd.argoproj.io/tracking-id': 'shop',
        'kustomize.toolkit.fluxcd.io/prune': 'disabled',
        tracking: 'on',
      },
    },
  );
  const children = [await statefulSet('tracked'), await budget('postgres-tracked-pdb')];
  expect(children[0].metadata.annotations.tracking).toBe('on');
  expect(JSON.stringify(children)).not.toMatch(/argoproj|fluxcd|app\.kubernetes\.io\/instance/);
});

test("another controller's StatefulSet is left alone", async () => {
  const labels = { app: 'theirs' };
  const { metadata } = await herd.kube.create(resources.StatefulSet, {
    metadata: {
      ...named('taken'),
      ownerReferences: [{ apiVersion: 'a/v1', kind: 'Thing', name: 't', uid: '1', controller: true }],
    },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [{ name: 'a', image: 'a' }] } },
    },
  });
  const db = await herd.postgresql('taken');
  await db.condition('WorkloadReady', { reason: 'ForeignOwner', message: expect.stringContaining('Thing/t') });
  expect((await statefulSet('taken')).metadata.resourceVersion).toBe(metadata.resourceVersion);
});

test('pods get the shared environment, and follow its edits', async () => {
  const db = await created('shared');
  await herd.configure({ pod_environment_configmap: 'pod-env', pod_environment_secret: 'pod-keys' });
  await db.condition('WorkloadReady', { reason: 'EnvironmentMissing' });

  await herd.putSecret('pod-keys', { KEY: 'hidden' });
  await herd.kubectl(['create', 'configmap', 'pod-env', '--from-literal=KEY=loses', '--from-literal=ZONE=a']);
  await expect.poll(() => variableOf('shared', 'ZONE')).toMatchObject({ value: 'a' });
  expect(await variableOf('shared', 'KEY')).toEqual({
    name: 'KEY',
    valueFrom: { secretKeyRef: { name: 'pod-keys', key: 'KEY' } },
  });

  await herd.kube.patch(resources.ConfigMap, named('pod-env'), { data: { ZONE: null } });
  await expect.poll(() => variableOf('shared', 'ZONE')).toBeUndefined();
  await herd.configure({ pod_environment_configmap: null, pod_environment_secret: null });
});

test('the configuration can forbid sidecars', async () => {
  await herd.configure({ enable_sidecars: 'false' });
  const db = await herd.postgresql('forbidden', { sidecars: [{ name: 'agent', image: 'agent:1' }] });
  await db.condition('WorkloadReady', {
    reason: 'ForbiddenField',
    message: expect.stringContaining('enable_sidecars'),
  });
  await herd.configure({ enable_sidecars: null });
  await db.ready();
});

test("with Endpoints as the store, Patroni's lock and addresses survive pgherd's annotations", async () => {
  await herd.configure({ kubernetes_use_configmaps: 'false', custom_pod_annotations: 'store:endpoints' });
  await expect
    .poll(async () => (await statefulSet('quiet')).spec.template.metadata.annotations.store)
    .toBe('endpoints');
  const db = await created('locked', {}, { annotations: { owner: 'ann' } });
  const subsets = [{ addresses: [{ ip: '10.0.0.1' }], ports: [{ name: 'postgresql', port: 5432, protocol: 'TCP' }] }];
  await herd.kube.patch(resources.Endpoints, db, { metadata: { annotations: { leader: 'locked-0' } }, subsets });

  await db.annotate({ owner: null });
  await expect
    .poll(async () => (await herd.kube.get(resources.Endpoints, db)).metadata.annotations.owner)
    .toBeUndefined();
  expect(await herd.kube.get(resources.Endpoints, db)).toMatchObject({
    metadata: { annotations: { leader: 'locked-0' } },
    subsets,
  });
  expect(await herd.kube.get(resources.Endpoints, named('quiet'))).toBeUndefined();
});

test('new cluster labels do not reach a cluster that has pods', async () => {
  const db = await created('labelled', { numberOfInstances: 1 });
  await herd.configure({ cluster_labels: 'application:other' });
  await db.condition('WorkloadReady', { reason: 'LabelsChanged' });
  expect((await statefulSet('labelled')).spec.selector.matchLabels.application).toBe('spilo');
});
