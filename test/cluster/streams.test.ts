import { expect, test } from 'vitest';
import { resources } from '../../shared/kube/resources.ts';
import { useBed } from './support/bed.ts';
import { patient } from './support/running-cluster.ts';

const bed = useBed();

const crd = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'fabriceventstreams.zalando.org' },
  spec: {
    group: 'zalando.org',
    scope: 'Namespaced',
    names: { kind: 'FabricEventStream', plural: 'fabriceventstreams' },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      },
    ],
  },
};

const stream = (applicationId: string, ...tables: string[]) => ({
  applicationId,
  database: 'shop',
  tables: Object.fromEntries(tables.map((table) => [table, { eventType: 'order' }])),
});

test('a stream gets its publication, slot and FabricEventStream once it can work, and loses them when it goes', async () => {
  await bed.kubectl(['delete', 'crd', crd.metadata.name, '--ignore-not-found']);
  const db = await bed.cluster('db', {
    users: { app: [] },
    databases: { shop: 'app' },
    patroni: { slots: { fes_own: { type: 'physical' } } },
    streams: [stream('order-feed', 'outbox'), stream('late', 'public.Later')],
  });
  const sql = (text: string, as = 'postgres') => db.eventualSql(text, { as, database: 'shop' });
  const slots = async () =>
    (await sql('SELECT slot_name FROM pg_replication_slots ORDER BY 1')).map(({ slot_name }) => slot_name);
  const published = async () =>
    (await sql('SELECT pubname, tablename FROM pg_publication_tables ORDER BY 1, 2')).map(Object.values);
  const eventStreams = () => bed.kube.list(resources.FabricEventStream, { namespace: bed.namespace });
  const applications = async () => (await eventStreams()).map(({ spec }) => spec.applicationId).sort();

  await sql('CREATE TABLE outbox (id int PRIMARY KEY); CREATE TABLE second (id int PRIMARY KEY)', 'app');
  await db.condition('StreamsReady', { reason: 'NoStreamCRD' });
  await expect.poll(slots, patient).toEqual(['fes_own']);

  await bed.kubectl(['apply', '--filename', '-'], JSON.stringify(crd));
  await expect.poll(applications, patient).toEqual(['order-feed']);
  await db.condition('StreamsReady', {
    reason: 'NotPublished',
    message: expect.stringContaining('"public.Later" does not exist'),
  });
  await db.ready();
  await sql('INSERT INTO outbox VALUES (1)', 'app');
  const options = "'proto_version', '1', 'publication_names', 'fes_shop_order_feed'";
  const changes = await sql(
    `SELECT chr(get_byte(data, 0)) AS kind FROM pg_logical_slot_peek_binary_changes('fes_shop_order_feed', NULL, NULL, ${options})`,
    'fes_user',
  );
  expect(changes).toContainEqual({ kind: 'I' });

  await sql('CREATE TABLE "Later" (id int PRIMARY KEY)', 'app');
  await db.patch({ spec: { streams: [stream('order-feed', 'outbox', 'second'), stream('late', 'public.Later')] } });
  await expect.poll(applications, patient).toEqual(['late', 'order-feed']);
  expect(await published()).toEqual([
    ['fes_shop_late', 'Later'],
    ['fes_shop_order_feed', 'outbox'],
    ['fes_shop_order_feed', 'second'],
  ]);

  const versions = async () => [
    (await eventStreams()).map(({ metadata }) => metadata.resourceVersion),
    await sql('SELECT xmin, oid FROM pg_publication_rel ORDER BY oid'),
  ];
  await db.condition('StreamsReady', { reason: 'Reconciled' });
  const before = await versions();
  await db.annotate({ 'pgherd.io/reconcile': '1' });
  await bed.idle();
  expect(await versions()).toEqual(before);

  await db.patch({ spec: { streams: null } });
  await expect.poll(applications, patient).toEqual([]);
  await expect.poll(published, patient).toEqual([]);
  await expect.poll(slots, patient).toEqual(['fes_own']);
});
