import { beforeAll, describe, expect, test } from 'vitest';
import { parseHelmValues } from '../../../shared/contract/config/helm.ts';
import { parseConfig } from '../../../shared/contract/config/index.ts';
import { jobKinds } from '../../../shared/contract/jobs.ts';
import { chart, helm, installHelm, render } from '../../support/helm.ts';

beforeAll(() => installHelm(), 600_000);

const ofKind = (objects, kind) => objects.filter((object) => object.kind === kind);
const named = (objects, kind, name) => ofKind(objects, kind).find(({ metadata }) => metadata.name === name);
const containerOf = (objects, name) => named(objects, 'Deployment', name).spec.template.spec.containers[0];
const variable = (container, name) => container.env.find((entry) => entry.name === name);

test('it passes helm lint', async () => {
  expect(await helm(['lint', '--strict', chart])).toContain('0 chart(s) failed');
});

describe.each(['OperatorConfigurationCRD', 'ConfigMap'])("values for Zalando's chart, into a %s", (configTarget) => {
  const sidecars = [{ name: 'exporter', image: 'exporter:1', env: [{ name: 'URI', value: '$(POD_NAME)/postgres' }] }];
  const values = {
    configTarget,
    image: { registry: 'ghcr.io', repository: 'zalando/postgres-operator', tag: 'v1.15.1' },
    enableJsonLogging: true,
    configGeneral: { docker_image: 'spilo:17', enable_shm_volume: false, sidecars },
    configUsers: null,
    configKubernetes: { cluster_labels: { team: 'data' }, inherited_labels: ['app', 'backup/retain'] },
    configLogicalBackup: { logical_backup_ttl_seconds_after_finished: 2_592_000 },
    configLoadBalancer: { master_dns_name_format: '{cluster}.{hostedzone}' },
    configPgherd: { external_allowed_hosts: ['10.0.0.0/8', '*.example.com'] },
  };

  test('give that configuration, and still run pgherd', async () => {
    const objects = await render(values);
    expect(parseConfig(named(objects, configTarget.replace('CRD', ''), 'pgherd'))).toMatchObject({
      warnings: [],
      config: {
        ...values.configGeneral,
        ...values.configLogicalBackup,
        ...values.configLoadBalancer,
        ...values.configPgherd,
        cluster_labels: { application: 'spilo', team: 'data' },
        inherited_labels: ['app', 'backup/retain'],
        watched_namespace: '*',
      },
    });
    expect(containerOf(objects, 'pgherd-worker').image).toMatch(/^pgherd:/);
  });

  test("give `pgherd plan` the pods' priority class and account, as they give the operator", async () => {
    const names = { podPriorityClassName: { name: 'databases' }, podServiceAccount: { name: 'spilo' } };
    const config = { pod_priority_class_name: 'databases', pod_service_account_name: 'spilo' };
    const objects = await render({ ...values, ...names });
    expect(parseConfig(named(objects, configTarget.replace('CRD', ''), 'pgherd'))).toMatchObject({ config });
    expect(parseHelmValues({ ...values, ...names })).toMatchObject({ config });
  });
});

test("a ConfigMap can do without default resources, as that of Zalando's chart does", async () => {
  const objects = await render({ configTarget: 'ConfigMap', configPostgresPodResources: null });
  const keys = Object.keys(named(objects, 'ConfigMap', 'pgherd').data);
  expect(keys.filter((key) => /^(default|min)_(cpu|memory)/.test(key))).toEqual([]);
});

test('each queue is served by exactly one pool, which KEDA scales on those queues', async () => {
  const credentials = { queues: ['user-init', 'password-rotation'], autoscaling: { enabled: true, maxReplicas: 3 } };
  const objects = await render({ worker: { concurrency: 4, pools: { credentials } } });
  const [main, pool] = ['pgherd-worker', 'pgherd-worker-credentials'].map((name) => containerOf(objects, name));
  const served = [main, pool].flatMap((container) => variable(container, 'PGHERD_QUEUES').value.split(','));
  expect(served.sort()).toEqual(jobKinds.toSorted());
  expect(variable(pool, 'PGHERD_CONCURRENCY').value).toBe('4');
  expect(ofKind(objects, 'ScaledObject').map(({ spec }) => spec)).toMatchObject([
    {
      scaleTargetRef: { name: 'pgherd-worker-credentials' },
      minReplicaCount: 1,
      maxReplicaCount: 3,
      triggers: credentials.queues.map((name) => ({ name })),
    },
  ]);
});

test('an upgrade leaves the number of workers to kubectl scale, unless the values name one', async () => {
  expect(named(await render(), 'Deployment', 'pgherd-worker').spec).not.toHaveProperty('replicas');
  expect(named(await render({ worker: { replicas: 0 } }), 'Deployment', 'pgherd-worker').spec.replicas).toBe(0);
});

test('the single profile is one pod that the Services lead to', async () => {
  const objects = await render({ profile: 'single' });
  expect(ofKind(objects, 'Deployment')).toHaveLength(1);
  expect(containerOf(objects, 'pgherd-all').args).toEqual(['run', 'watcher', 'dispatcher', 'worker', 'dashboard']);
  expect(named(objects, 'Service', 'pgherd-dashboard').spec.selector['app.kubernetes.io/component']).toBe('all');
});

test("an outside Redis replaces the chart's, and its URL stands only in a Secret", async () => {
  const url = 'rediss://:hunter2@redis.example.com:6380';
  const objects = await render({ redis: { url } });
  expect(ofKind(objects, 'StatefulSet')).toEqual([]);
  expect(JSON.stringify(objects)).not.toContain('hunter2');
  const { name, key } = variable(containerOf(objects, 'pgherd-watcher'), 'REDIS_URL').valueFrom.secretKeyRef;
  expect(atob(named(objects, 'Secret', name).data[key])).toBe(url);
});

test('on OpenShift no pod asks for a uid', async () => {
  const objects = await render({}, { args: ['--api-versions', 'security.openshift.io/v1'] });
  expect(JSON.stringify(objects)).not.toMatch(/runAsUser|fsGroup/);
});

test.each([
  [{ worker: { replica: 2 } }, /replica/],
  [{ worker: { pools: { slow: { queues: ['workloads'] } } } }, /queues/],
  [{ redis: { url: 'redis.example.com:6379' } }, /redis\/url/],
  [{ redis: { url: 'redis://a', urlSecret: 'b' } }, /not both/],
  [{ profile: 'single', worker: { autoscaling: { enabled: true } } }, /need profile: split/],
])('it refuses %j', async (values, message) => {
  await expect(render(values)).rejects.toMatchObject({ stderr: expect.stringMatching(message) });
});
