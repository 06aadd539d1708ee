// The FabricEventStream of one application, as Zalando's stream operator reads it.
import { z } from 'zod';
import type { ManagedCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import type { Stream } from '../../contract/manifest/companions.ts';
import type { Desired, Live, Unparsed } from '../../contract/objects.ts';
import { quantityValue } from '../../contract/quantity.ts';
import { childMetadata, downscalerAnnotations } from '../child-metadata.ts';
import { secretNameOf } from '../credentials/names.ts';
import { digest } from '../digest.ts';
import { streamUser } from '../roles/definitions.ts';
import { postgresPort, servicePort } from '../services/names.ts';
import { parseTable, slotName, slotPlugin } from './slots.ts';

const sourceSchema = z.object({
  schema: z.string(),
  table: z.object({ name: z.string() }),
  jdbcConnection: z.object({ slotName: z.string() }),
});

const specSchema = z.object({
  applicationId: z.string(),
  eventStreams: z.array(z.object({ source: sourceSchema })).catch([]),
});

export const applicationOf = (live: Unparsed) => specSchema.safeParse(live.spec).data?.applicationId;

const sink = ({ batchSize }: Stream, eventType: string) => ({ type: 'Nakadi', eventType, maxBatchSize: batchSize });

function recovery(stream: Stream, { eventType, recoveryEventType, ignoreRecovery }: Stream['tables'][string]) {
  if (!(stream.enableRecovery ?? Boolean(recoveryEventType))) return { type: 'None' };
  if (ignoreRecovery) return { type: 'Ignore' };
  return { type: 'DeadLetter', sink: sink(stream, recoveryEventType || `${eventType}-dead-letter-queue`) };
}

function connection(cluster: ManagedCluster, config: Config, stream: Stream) {
  const port = servicePort(cluster, 'master');
  const host = `${cluster.name}.${cluster.namespace}${port === postgresPort ? '' : `:${port}`}`;
  return {
    jdbcUrl: `jdbc:postgresql://${host}/${stream.database}?user=${streamUser}&ssl=true&sslmode=require`,
    slotName: slotName(stream),
    pluginType: slotPlugin,
    databaseAuthentication: {
      type: 'DatabaseAuthenticationSecret',
      name: secretNameOf(cluster, config, streamUser),
      userKey: 'username',
      passwordKey: 'password',
    },
  };
}

function entriesOf(cluster: ManagedCluster, config: Config, stream: Stream) {
  return Object.entries(stream.tables).map(([written, table]) => {
    const { schema, name } = parseTable(written);
    return {
      source: {
        type: 'PostgresLogicalReplication',
        schema,
        table: { name, idColumn: table.idColumn },
        filter: stream.filter?.[written] ?? undefined,
        jdbcConnection: connection(cluster, config, stream),
      },
      flow: { type: 'PostgresWalToGenericNakadiEvent', payloadColumn: table.payloadColumn },
      sink: sink(stream, table.eventType),
      recovery: recovery(stream, table),
    };
  });
}

/** One consumer serves all streams of an application, so it gets the most that any of them asks for. */
function resourceAnnotations(streams: Stream[]): Record<string, string> {
  const annotations: Record<string, string> = {};
  for (const name of ['cpu', 'memory'] as const) {
    const asked = streams.flatMap((stream) => stream[name] ?? []);
    const [most] = asked.sort((a, b) => quantityValue(b) - quantityValue(a));
    if (most !== undefined) annotations[`fes.zalando.org/FES_${name.toUpperCase()}`] = most;
  }
  return annotations;
}

/** Zalando's operator lists the tables in no fixed order. Keeping it spares the consumer a restart. */
function inLiveOrder<T extends { source: z.infer<typeof sourceSchema> }>(
  entries: T[],
  live: Unparsed | undefined,
): T[] {
  const keyOf = ({ source }: { source: unknown }) => digest(sourceSchema.parse(source));
  const order = (specSchema.safeParse(live?.spec).data?.eventStreams ?? []).map(keyOf);
  const rank = (entry: T) => (order.includes(keyOf(entry)) ? order.indexOf(keyOf(entry)) : order.length);
  return entries.toSorted((a, b) => rank(a) - rank(b));
}

export function eventStream(
  cluster: ManagedCluster,
  config: Config,
  applicationId: string,
  live: Live<Unparsed> | undefined,
): Desired<Unparsed> {
  const streams = (cluster.spec.streams ?? []).filter((stream) => stream.applicationId === applicationId);
  const entries = streams.flatMap((stream) => entriesOf(cluster, config, stream));
  // A fixed name, so that two workers cannot each create one.
  const name = live?.metadata.name ?? `${cluster.name}-${digest(applicationId).slice(0, 5)}`;
  const annotations = { ...resourceAnnotations(streams), ...downscalerAnnotations(cluster, config) };
  return {
    metadata: childMetadata(cluster, config, { name, annotations }),
    spec: { applicationId, eventStreams: inLiveOrder(entries, live) },
  };
}
