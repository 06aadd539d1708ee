import { expect, test } from 'vitest';
import { describeProblem } from '../../../shared/contract/problem.ts';
import { eventStream } from '../../../shared/domain/streams/event-stream.ts';
import { planPublication } from '../../../shared/domain/streams/publications.ts';
import { desiredSlots, slotPatch } from '../../../shared/domain/streams/slots.ts';
import { clusterWith, configWith } from '../workload/fixtures.ts';

const stream = (fields = {}) => ({
  applicationId: 'feed',
  database: 'shop',
  tables: { outbox: { eventType: 'order' } },
  ...fields,
});
const build = (streams, live?) => eventStream(clusterWith({ streams }), configWith(), 'feed', live);
const slotOf = (fields) => desiredSlots(clusterWith({ streams: [stream(fields)] })).slots[0];

test('a table becomes a source, a flow and a sink', () => {
  const tables = { 'data.outbox': { eventType: 'order', idColumn: 'id', payloadColumn: 'body' } };
  const { spec } = build([stream({ tables, filter: { 'data.outbox': '[?(@.x)]' }, batchSize: 50 })]);
  expect(spec).toEqual({
    applicationId: 'feed',
    eventStreams: [
      {
        source: {
          type: 'PostgresLogicalReplication',
          schema: 'data',
          table: { name: 'outbox', idColumn: 'id' },
          filter: '[?(@.x)]',
          jdbcConnection: {
            jdbcUrl: 'jdbc:postgresql://db.shop/shop?user=fes_user&ssl=true&sslmode=require',
            slotName: 'fes_shop_feed',
            pluginType: 'pgoutput',
            databaseAuthentication: {
              type: 'DatabaseAuthenticationSecret',
              name: 'fes-user.db.credentials.postgresql.acid.zalan.do',
              userKey: 'username',
              passwordKey: 'password',
            },
          },
        },
        flow: { type: 'PostgresWalToGenericNakadiEvent', payloadColumn: 'body' },
        sink: { type: 'Nakadi', eventType: 'order', maxBatchSize: 50 },
        recovery: { type: 'None' },
      },
    ],
  });
});

test.each([
  [undefined, { ignoreRecovery: true }, 'None', undefined],
  [false, { recoveryEventType: 'lost' }, 'None', undefined],
  [undefined, { recoveryEventType: 'lost' }, 'DeadLetter', 'lost'],
  [true, {}, 'DeadLetter', 'order-dead-letter-queue'],
  [true, { ignoreRecovery: true }, 'Ignore', undefined],
])('enableRecovery %s with %o gives %s', (enableRecovery, table, type, eventType) => {
  const [{ recovery }] = build([stream({ enableRecovery, tables: { outbox: { eventType: 'order', ...table } } })]).spec
    .eventStreams;
  expect([recovery.type, recovery.sink?.eventType]).toEqual([type, eventType]);
});

test('the consumer gets the most that any of its streams asks for', () => {
  const { metadata } = build([
    stream({ cpu: '900m', memory: '1Gi' }),
    stream({ database: 'other', cpu: '1', memory: '900Mi' }),
  ]);
  expect(metadata.annotations).toEqual({ 'fes.zalando.org/FES_CPU': '1', 'fes.zalando.org/FES_MEMORY': '1Gi' });
});

test('an existing object keeps its name and the order of its tables', () => {
  const withTables = (...names) => [
    stream({ tables: Object.fromEntries(names.map((name) => [name, { eventType: name }])) }),
  ];
  const live = { ...build(withTables('b', 'a')), metadata: { name: 'db-x7k2p' } };
  const { metadata, spec } = build(withTables('new', 'a', 'b'), live);
  expect(metadata.name).toBe('db-x7k2p');
  expect(spec.eventStreams.map(({ sink }) => sink.eventType)).toEqual(['b', 'a', 'new']);
});

test.each([
  [{ applicationId: 'Feed' }, /"fes_shop_Feed" may have only lower-case/],
  [{ applicationId: 'x'.repeat(60) }, /at most 63/],
  [{ tables: {} }, /at least one table/],
  [{ tables: { 'data.': { eventType: 'x' } } }, /"data\." cannot name a table/],
])('a stream with %o is refused, and takes no other with it', (fields, message) => {
  const { slots, problems } = desiredSlots(
    clusterWith({ streams: [stream(fields), stream({ applicationId: 'fine' })] }),
  );
  expect(problems.map(describeProblem)).toEqual([expect.stringMatching(message)]);
  expect(slots.map(({ name }) => name)).toEqual(['fes_shop_fine']);
});

test('two applications never share a slot', () => {
  const streams = [stream({ applicationId: 'a-b' }), stream({ applicationId: 'a_b' })];
  expect(desiredSlots(clusterWith({ streams }))).toMatchObject({ slots: [], held: new Set(['fes_shop_a_b']) });
});

test('table names stay inside their quotes', () => {
  const slot = slotOf({ tables: { 'a"; DROP TABLE b; --': { eventType: 'x' } } });
  expect(planPublication(slot, undefined).statements[0]).toContain('FOR TABLE "public"."a""; DROP TABLE b; --" WITH');
});

test("a publication is left alone when it has the tables, with or without their tables' children", () => {
  const outbox = { schema: 'public', name: 'outbox', inherited: false };
  const plan = (other) =>
    planPublication(slotOf({}), { name: 'fes_shop_feed', tables: [outbox, { ...outbox, ...other }] });
  expect(plan({ name: 'outbox_2026', inherited: true })).toBeUndefined();
  expect(plan({ name: 'removed' }).statements).toEqual([
    'ALTER PUBLICATION "fes_shop_feed" SET TABLE "public"."outbox"',
  ]);
});

test('only slots that differ are sent to Patroni', () => {
  const slots = {
    fes_shop_feed: { type: 'logical', database: 'shop', plugin: 'pgoutput', note: 'x' },
    fes_old: {},
    other: {},
  };
  expect(slotPatch({ slots }, [slotOf({})], ['fes_old', 'fes_gone'])).toEqual({ fes_old: null });
});
