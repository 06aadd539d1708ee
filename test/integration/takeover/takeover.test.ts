// The steps of docs/migrating.md, in order. test/cluster/takeover takes them beside the real operator.
import { beforeAll, expect, test } from 'vitest';
import { installCrds } from '../../../services/sandbox/kubectl.ts';
import { crds } from '../../../shared/contract/crds.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { eventually, useHerd } from '../../support/herd.ts';
import { differences, objectFacts } from '../../support/object-facts.ts';
import { runPlan } from '../../support/plan.ts';
import type { TestCluster } from '../../support/test-cluster.ts';
import { config, inherit } from './inheritance.ts';

const herd = useHerd({ services: false, config, ownKubernetes: { crds: false } });
const controller = 'acid.zalan.do/controller';
const get = (kind: string, name: string) => herd.kube.get(resources[kind], { namespace: herd.namespace, name });
const facts = () => objectFacts(herd, herd.namespace);
let shop: TestCluster;
let untouched: string[];

/** Like Zalando's in what matters here: it keeps one word of the status. */
function foreignCrd() {
  const crd = structuredClone(crds().find(({ spec }) => spec.names.kind === 'postgresql'));
  const status = { type: 'object', properties: { PostgresClusterStatus: { type: 'string' } } };
  crd.spec.versions[0].schema.openAPIV3Schema.properties.status = status;
  return crd;
}

beforeAll(async () => {
  await installCrds(herd.kubectl, [foreignCrd()]);
  shop = await inherit(herd, 'shop');
  await inherit(herd, 'blog', { [controller]: 'another' });
  untouched = await facts();
});

test("under Zalando's CRD, the plan says that only marks change, whatever the controller annotation", async () => {
  const recording = herd.record();
  const plan = await runPlan(herd);
  expect(plan).toMatchObject({ code: 1, summary: { clusters: 2, restarting: 0, stalling: 0 } });
  expect(plan.warnings).toEqual([expect.stringContaining("the installed CRD is Zalando's")]);
  expect(plan.clusters.map(({ controller }) => controller)).toEqual(['another', undefined]);
  const changes = plan.clusters[1].changes.filter(({ action }) => action !== 'mark');
  expect(changes.map(({ kind }) => kind).sort()).toEqual(['Finalizer', 'RoleBinding', 'ServiceAccount']);
  expect(await recording.kubeWrites()).toEqual([]);
});

test("the plan finds the configuration of Zalando's operator by its Deployment", async () => {
  const labels = { application: 'postgres-operator' };
  const containers = [{ name: 'operator', image: 'operator', env: [{ name: 'CONFIG_MAP_NAME', value: 'pgherd' }] }];
  const deploy = (namespace: string) =>
    herd.kube.create(resources.Deployment, {
      metadata: { namespace, name: 'postgres-operator', labels },
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } } },
    });
  const env = { CONFIG_MAP_NAME: undefined, OPERATOR_NAMESPACE: undefined };
  expect(await runPlan(herd, [], { env })).toMatchObject({
    configuration: 'the defaults',
    warnings: expect.arrayContaining([expect.stringContaining('no operator was found')]),
  });

  await deploy(herd.operatorNamespace);
  const configuration = `ConfigMap ${herd.operatorNamespace}/pgherd`;
  expect(await runPlan(herd, [], { env })).toMatchObject({ configuration, summary: { restarting: 0 } });

  await deploy('default');
  expect(await herd.cli(['plan'], { env })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('several operators'),
  });
  expect(await runPlan(herd, ['--operator-namespace', herd.operatorNamespace], { env })).toMatchObject({
    configuration,
  });
  expect(await runPlan(herd, ['--config-map', `${herd.operatorNamespace}/pgherd`], { env })).toMatchObject({
    configuration,
  });
});

test('taking over changes no value, keeps the pod, and leaves the cluster of another controller alone', async () => {
  const pod = await get('Pod', 'shop-0');
  await installCrds(herd.kubectl, crds());
  await herd.start();
  for (const type of ['SecretsReady', 'ServicesReady']) await shop.condition(type, { status: 'True' });
  await eventually(async () => expect((await runPlan(herd, ['shop'])).summary.changed).toBe(0));

  expect(differences(untouched, await facts())).toEqual([]);
  expect((await get('Pod', 'shop-0')).metadata).toMatchObject({ uid: pod.metadata.uid });
  expect((await get('Pod', 'shop-0')).metadata.deletionTimestamp).toBeUndefined();
  const managers = async (name: string) =>
    (await get('StatefulSet', name)).metadata.managedFields.map(({ manager }) => manager);
  expect([await managers('shop'), await managers('blog')]).toEqual([['pgherd'], ['postgres-operator']]);
});

test("what Zalando's operator set can be removed afterwards", async () => {
  const spec = {
    serviceAnnotations: null,
    enableMasterLoadBalancer: false,
    enableReplicaNodePort: null,
    env: null,
    resources: null,
  };
  await shop.patch({ metadata: { annotations: { owner: null } }, spec });
  await eventually(async () => {
    const left = (await facts()).filter(
      (fact) => /shop/.test(fact.split(' ')[1]) && !fact.includes('volumeClaimTemplates'),
    );
    expect(
      left.filter((fact) => /\.owner =|\.note =|external-dns|nodePort|loadBalancer|ZONE|\.cpu =/i.test(fact)),
    ).toEqual([]);
  });
});
