import { resources } from '../../../shared/kube/resources.ts';
import type { Bed } from './bed.ts';
import type { RunningCluster } from './running-cluster.ts';

export const crd = {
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

export const stream = (applicationId: string, ...tables: string[]) => ({
  applicationId,
  database: 'shop',
  tables: Object.fromEntries(tables.map((table) => [table, { eventType: 'order' }])),
});

export const installStreamCrd = (bed: Bed) => bed.kubectl(['apply', '--filename', '-'], JSON.stringify(crd));

/** What the servers hold of the streams from the database `shop`. */
export function inspectStreams(bed: Bed, db: RunningCluster) {
  const sql = (text: string, as = 'postgres') => db.eventualSql(text, { as, database: 'shop' });
  const slots = async () =>
    (await sql('SELECT slot_name FROM pg_replication_slots ORDER BY 1')).map(({ slot_name }) => slot_name);
  const published = async () =>
    (await sql('SELECT pubname, tablename FROM pg_publication_tables ORDER BY 1, 2')).map(Object.values);
  const eventStreams = () => bed.kube.list(resources.FabricEventStream, { namespace: bed.namespace });
  const applications = async () => (await eventStreams()).map(({ spec }) => spec.applicationId).sort();
  return { sql, slots, published, eventStreams, applications };
}
