import { expect, test } from 'vitest';
import { planApply } from '../../../shared/domain/apply-plan.ts';
import { Children } from '../../../shared/kube/children.ts';
import { KubeClient } from '../../../shared/kube/client.ts';
import { loadKubeConfig } from '../../../shared/kube/kubeconfig.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { useHerd } from '../../support/herd.ts';

const herd = useHerd({ services: false });

function setUp(name = 'db') {
  const owner = { kind: 'postgresql', namespace: herd.namespace, name, uid: `uid-${name}`, ownerReferences: [] };
  const kube = new KubeClient(loadKubeConfig({ file: herd.api.kubeconfig }));
  return { owner, children: new Children(kube, owner, (_effect, action) => action()) };
}

const secret = (name, password) => ({
  metadata: { namespace: herd.namespace, name },
  data: { password: btoa(password) },
});

const deployment = (name) => ({
  metadata: { namespace: herd.namespace, name, annotations: {}, ownerReferences: [] },
  spec: {
    selector: { matchLabels: { app: name } },
    strategy: {},
    template: {
      metadata: { labels: { app: name } },
      spec: {
        tolerations: [],
        volumes: [{ name: 'scratch', emptyDir: {} }],
        containers: [
          {
            name: 'main',
            image: 'none',
            ports: [{ containerPort: 1 }],
            env: [{ name: 'EMPTY', value: '' }],
            resources: { limits: { cpu: '1000m' } },
          },
        ],
      },
    },
  },
  status: { replicas: 3 },
});

test('a repeated apply sends nothing, though the server has defaulted and normalised the object', async () => {
  const { children } = setUp();
  const created = await children.sync(resources.Deployment, deployment('twice'));
  expect(created.spec.template.spec.containers[0].resources.limits.cpu).toBe('1');
  const recording = herd.record();
  const again = await children.sync(resources.Deployment, deployment('twice'));
  expect(again.metadata.resourceVersion).toBe(created.metadata.resourceVersion);
  expect(await recording.kubeWrites()).toEqual([]);
});

test('an apply carries neither status nor empty defaults', async () => {
  const { owner, children } = setUp();
  const { object } = planApply(deployment('lean'), undefined, owner);
  expect(object).not.toHaveProperty('status');
  expect(JSON.stringify(object).match(/"\w+":(\{\}|\[\])/g)).toEqual(['"emptyDir":{}']);
  const { metadata } = await children.sync(resources.Deployment, deployment('lean'));
  expect(JSON.stringify(metadata.managedFields)).not.toMatch(/f:status|f:strategy|f:tolerations/);
});

test('an edit deep inside a list is found and undone, and a foreign item beside it stays', async () => {
  const { children } = setUp();
  const { metadata } = await children.sync(resources.Deployment, deployment('deep'));
  const env = '/spec/template/spec/containers/0/env';
  await herd.kube.patch(resources.Deployment, metadata, [
    { op: 'add', path: `${env}/0/value`, value: 'edited' },
    { op: 'add', path: `${env}/-`, value: { name: 'FOREIGN', value: 'stays' } },
  ]);
  const { spec } = await children.sync(resources.Deployment, deployment('deep'));
  expect(spec.template.spec.containers[0].env).toEqual([{ name: 'EMPTY' }, { name: 'FOREIGN', value: 'stays' }]);
});

test('of ten that race to create a Secret, one wins', async () => {
  const { children } = setUp();
  const attempts = Array.from({ length: 10 }, (_, i) =>
    children.apply(resources.Secret, secret('raced', `password${i}`), undefined),
  );
  const results = await Promise.allSettled(attempts);
  expect(results.map(({ reason }) => reason?.status ?? 'won').sort()).toEqual([...Array(9).fill(409), 'won']);
});

test('a write on a stale read neither overwrites nor resurrects', async () => {
  const { children } = setUp();
  const stale = await children.sync(resources.Secret, secret('stale', 'one'));
  const current = await children.sync(resources.Secret, secret('stale', 'two'));
  await expect(children.apply(resources.Secret, secret('stale', 'three'), stale)).rejects.toMatchObject({
    status: 409,
  });
  await children.remove(resources.Secret, current);
  await expect(children.apply(resources.Secret, secret('stale', 'three'), current)).rejects.toMatchObject({
    status: 409,
  });
  expect(await herd.kube.get(resources.Secret, current.metadata)).toBeUndefined();
});

test("an annotation gives nothing away about a Secret's value", async () => {
  const { children } = setUp();
  const digestOf = async (password) =>
    (await children.sync(resources.Secret, secret('opaque', password))).metadata.annotations['pgherd.io/applied'].split(
      '.',
    )[0];
  expect(await digestOf('one')).toBe(await digestOf('two'));
});

test("another manifest's object is neither changed nor deleted", async () => {
  const theirs = await setUp('first').children.sync(resources.Secret, secret('claimed', 'first'));
  const { children } = setUp('second');
  await expect(children.sync(resources.Secret, secret('claimed', 'second'))).rejects.toThrow(
    `postgresql/${herd.namespace}/first`,
  );
  await children.remove(resources.Secret, theirs);
  expect(await herd.kube.get(resources.Secret, theirs.metadata)).toEqual(theirs);
});

test('a delete never hits a later object of the same name', async () => {
  const { children } = setUp();
  const first = await children.sync(resources.Secret, secret('reborn', 'one'));
  await children.remove(resources.Secret, first);
  const second = await children.sync(resources.Secret, secret('reborn', 'two'));
  await expect(children.remove(resources.Secret, first)).rejects.toMatchObject({ status: 409 });
  expect(await herd.kube.get(resources.Secret, second.metadata)).toEqual(second);
});
