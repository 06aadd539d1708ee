import { beforeAll, expect, test } from 'vitest';
import { KubeClient } from '../../../shared/kube/client.ts';
import { loadKubeConfig } from '../../../shared/kube/kubeconfig.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { useHerd } from '../../support/herd.ts';

const herd = useHerd({ services: false, namespaces: ['other'] });
const clusters = Array.from({ length: 60 }, (_, index) => `db-${index}`);

const create = (name, labels, namespace = herd.namespace) =>
  herd.kube.create(resources.ConfigMap, { metadata: { namespace, name, labels }, data: { name } });

function connect() {
  const requests = [];
  const kube = new KubeClient(loadKubeConfig({ file: herd.api.kubeconfig }), {
    onRequest: (_method, status) => requests.push(status),
  });
  const list = (cluster, { app = 'spilo', ...rest } = {}) =>
    kube.list(resources.ConfigMap, { namespace: herd.namespace, labels: { app, cluster }, ...rest });
  const names = async (...args) => (await list(...args)).map(({ metadata }) => metadata.name);
  return { requests, list, names };
}

beforeAll(async () => {
  await Promise.all(clusters.map((cluster) => create(cluster, { app: 'spilo', cluster })));
  await create('pooler', { app: 'pooler', cluster: 'db-0' });
  await create('namesake', { app: 'spilo', cluster: 'db-0' }, herd.namespaces.other);
});

test('lists for many clusters share a few requests, and each gets only its own objects', async () => {
  const { requests, names } = connect();
  const found = await Promise.all([...clusters, 'absent', 'db-0'].map((cluster) => names(cluster)));
  expect(found).toEqual([...clusters.map((cluster) => [cluster]), [], ['db-0']]);
  expect(requests).toEqual([200, 200]);
});

test('lists that differ in anything else stay apart', async () => {
  const { list, names } = connect();
  const [[whole], [outline], ...others] = await Promise.all([
    list('db-0'),
    list('db-0', { metadataOnly: true }),
    names('db-0', { app: 'pooler' }),
    names('db-0', { namespace: herd.namespaces.other }),
    names('db-0', { fields: 'metadata.name=db-1' }),
  ]);
  expect([whole.data, outline.data]).toEqual([{ name: 'db-0' }, undefined]);
  expect(others).toEqual([['pooler'], ['namesake'], []]);
});

test.each(['x'.repeat(64), 'db-1)'])('the invalid label value %s fails only its own list', async (invalid) => {
  const { names } = connect();
  expect(await Promise.allSettled([names(invalid), names('db-0')])).toMatchObject([
    { reason: { status: 400 } },
    { value: ['db-0'] },
  ]);
});

test('a list sees every write that ended before it was asked for, while others are under way', async () => {
  const { names } = connect();
  const writeThenList = async (cluster) => {
    for (const version of ['a', 'b', 'c']) {
      await create(`${cluster}-${version}`, { app: 'fresh', cluster });
      expect(await names(cluster, { app: 'fresh' })).toContain(`${cluster}-${version}`);
    }
  };
  await Promise.all(clusters.slice(0, 20).map(writeThenList));
});
