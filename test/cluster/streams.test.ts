import { describe, expect, test } from 'vitest';
import { streams } from './crashes/sql-stories.ts';
import { allStories, useStage } from './crashes/stage.ts';
import { useBed } from './support/bed.ts';
import { patient } from './support/running-cluster.ts';
import { crd, inspectStreams, installStreamCrd, stream } from './support/streams.ts';

const bed = useBed();

test('a stream gets its publication, slot and FabricEventStream once it can work, and loses them when it goes', async () => {
  await bed.kubectl(['delete', 'crd', crd.metadata.name, '--ignore-not-found']);
  const db = await bed.cluster('db', {
    users: { app: [] },
    databases: { shop: 'app' },
    patroni: { slots: { fes_own: { type: 'physical' } } },
    streams: [stream('order-feed', 'outbox'), stream('late', 'public.Later')],
  });
  const { sql, slots, published, eventStreams, applications } = inspectStreams(bed, db);

  await sql('CREATE TABLE outbox (id int PRIMARY KEY); CREATE TABLE second (id int PRIMARY KEY)', 'app');
  await db.condition('StreamsReady', { reason: 'NoStreamCRD' });
  await expect.poll(slots, patient).toEqual(['fes_own']);

  await installStreamCrd(bed);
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
  await expect.poll(published, patient).toEqual([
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

// It cannot run beside the test above, which needs the CRD to be absent.
describe.runIf(allStories)('with a crash after each side effect', () => {
  const play = useStage({ numberOfInstances: 1 });
  test(streams.name, () => play(streams));
});
