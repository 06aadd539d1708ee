import { describe, expect, test } from 'vitest';
import { crds } from '../../../shared/contract/crds.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { Queues } from '../../../shared/queue/queues.ts';
import { eventually, useHerd } from '../../support/herd.ts';
import { followHistory } from '../../support/history.ts';

const annotationOf = async (herd, { namespace, name }, key) =>
  (await herd.kube.get(resources.Service, { namespace, name }))?.metadata.annotations[key];

describe('from a ConfigMap', () => {
  const herd = useHerd({ config: { custom_service_annotations: 'round:1' } });

  test('an edit applies without a restart, through only the jobs that it affects', async () => {
    const db = await herd.postgresql('db');
    await db.ready();
    await herd.idle();
    const history = await followHistory(herd.redis);
    await herd.configure({ custom_service_annotations: 'round:2' });
    await eventually(async () => (await annotationOf(herd, db, 'round')) === '2');
    await herd.idle();
    expect(await history.jobKinds()).toEqual(['service-reconcile']);
  });

  test('a cluster without instances runs no job for roles, until min_instances gives it some', async () => {
    const history = await followHistory(herd.redis);
    const db = await herd.postgresql('asleep');
    await db.ready();
    await herd.idle();
    expect(await history.jobKinds()).not.toContain('user-init');

    await herd.configure({ min_instances: '1' });
    for (const type of ['UsersReady', 'RotationReady']) await db.condition(type);
    await herd.configure({ min_instances: null });
    await eventually(async () => {
      const { conditions } = (await db.get()).status;
      expect(conditions.map(({ type }) => type)).toEqual(['Ready', 'SecretsReady', 'ServicesReady', 'WorkloadReady']);
    });
  });

  test('an invalid edit says why and keeps the last good one, also across a restart without Redis', async () => {
    await herd.configure({ custom_service_annotations: 'round:3', password_rotation_interval: 'often' });
    await eventually(async () => {
      const events = await herd.kube.list(resources.Event, { namespace: herd.operatorNamespace });
      expect(events).toMatchObject([
        {
          type: 'Warning',
          reason: 'InvalidConfiguration',
          message: expect.stringContaining('password_rotation_interval'),
        },
      ]);
    });

    await herd.pgherd.stop();
    await herd.redis.flushall();
    await herd.pgherd.start();
    const db = await herd.postgresql('later');
    await db.ready();
    expect(await annotationOf(herd, db, 'round')).toBe('2');

    await herd.configure({ password_rotation_interval: '30' });
    await eventually(async () => (await annotationOf(herd, db, 'round')) === '3');
  });
});

describe('from an OperatorConfiguration', () => {
  const env = { WATCHED_NAMESPACE: undefined, POSTGRES_OPERATOR_CONFIGURATION_OBJECT: 'settings' };
  const herd = useHerd({ ownKubernetes: true, services: false, namespaces: ['b', 'c'], env });
  const key = () => ({ namespace: herd.operatorNamespace, name: 'settings' });

  test('pgherd waits for it, and then watches one, several or all namespaces as it says', async () => {
    const [a, b, c] = await Promise.all(
      herd.watchedNamespaces.map((namespace) => herd.postgresql('db', {}, { namespace })),
    );
    const pgherd = await herd.start([], { wait: false });
    await eventually(() => pgherd.log().includes('settings does not exist'));
    await expect.poll(async () => (await fetch(`${pgherd.url}/readyz`)).status).toBe(503);
    expect((await fetch(`${pgherd.url}/healthz`)).status).toBe(200);

    const configuration = {
      kubernetes: { watched_namespace: a.namespace },
      load_balancer: { custom_service_annotations: { from: 'crd' } },
    };
    await herd.kube.create(resources.OperatorConfiguration, { metadata: key(), configuration });
    const served = async () => {
      await herd.idle();
      return Promise.all([a, b, c].map((db) => annotationOf(herd, db, 'from')));
    };
    // Manifests are served before the watcher has listed the rest, so Ready does not tell that it is through.
    const watch = async (...namespaces) => {
      const kubernetes = { watched_namespace: namespaces.join(', ') };
      await herd.kube.patch(resources.OperatorConfiguration, key(), { configuration: { kubernetes } });
      await expect.poll(() => pgherd.records().findLast(({ msg }) => msg === 'watching')).toMatchObject({ namespaces });
    };
    await a.ready();
    expect(await served()).toEqual(['crd', undefined, undefined]);
    await watch(a.namespace, b.namespace);
    await b.ready();
    expect(await served()).toEqual(['crd', 'crd', undefined]);
    await watch('*');
    await c.ready();

    await watch(a.namespace);
    expect(await served()).toEqual(['crd', 'crd', 'crd']);

    // A job that comes late, such as a timer's, leaves a namespace alone that is no longer watched.
    await herd.kube.patch(resources.Service, b, { metadata: { annotations: { from: 'another' } } });
    const queues = new Queues(herd.redis);
    const cluster = { kind: 'postgresql', namespace: b.namespace, name: b.name, uid: b.uid };
    await queues.enqueue([{ kind: 'service-reconcile', cluster, priority: 0, cause: 'timer' }]);
    await queues.close();
    expect(await served()).toEqual(['crd', 'another', 'crd']);
  });

  test("under a CRD that prunes pgherd's fields it stalls and says so, and carries on once ours is back", async () => {
    const db = await herd.postgresql('pruned', { services: { master: { annotations: { mine: 'yes' } } } });
    await db.ready();
    const ours = crds().find(({ metadata }) => metadata.name === 'postgresqls.acid.zalan.do');
    const theirs = structuredClone(ours);
    const { properties } = theirs.spec.versions[0].schema.openAPIV3Schema;
    properties.status = { type: 'object', properties: { PostgresClusterStatus: { type: 'string' } } };
    properties.spec = { type: 'object', properties: { ...properties.spec.properties, services: undefined } };
    const install = ({ metadata, spec }) =>
      herd.kube.patch(resources.CustomResourceDefinition, metadata, { spec: { versions: spec.versions } });

    await install(theirs);
    await eventually(async () => (await db.get()).spec.services === undefined);
    await herd.kube.patch(resources.Service, db, { metadata: { labels: { team: 'edited' } } });
    await eventually(async () => expect(await herd.kubectl(['get', 'events'])).toContain('enable_crd_registration'));
    expect(await annotationOf(herd, db, 'mine')).toBe('yes');

    await install(ours);
    await eventually(async () =>
      expect((await herd.kube.get(resources.Service, db)).metadata.labels.team).toBe('acid'),
    );
    await db.ready();
    expect(await annotationOf(herd, db, 'mine')).toBe('yes');
  });
});
