// What runs beside a `postgresql`: poolers, logical backups and event streams.
import { z } from 'zod';
import { count, quantity, schedule, text } from '../values.ts';
import { resources } from './pods.ts';

const connectionPooler = z.object({
  numberOfInstances: z.int().min(1).optional().describe('Pods of each pooler.'),
  mode: z.enum(['session', 'transaction']).optional().describe('How long a client keeps a server connection.'),
  maxDBConnections: count.optional().describe('Server connections per database, shared among the pods.'),
  user: text.optional().describe('Role with which the pooler looks up passwords.'),
  schema: text.optional().describe('Schema of the lookup function.'),
  dockerImage: text.optional().describe('PgBouncer image.'),
  resources: resources.optional().describe('Resources of the pooler container.'),
});

const streamTable = z.object({
  eventType: text.describe("Event type of the table's rows."),
  recoveryEventType: text.optional().describe('Event type for rows that could not be delivered.'),
  ignoreRecovery: z.boolean().optional().describe('Skip rows that could not be delivered.'),
  idColumn: text.optional().describe("Column with the event's id."),
  payloadColumn: text.optional().describe("Column with the event's content."),
});

const stream = z.object({
  applicationId: text.describe('Application that the stream belongs to.'),
  database: text.describe('Database with the tables.'),
  tables: z.record(z.string(), streamTable).describe('Outbox tables, as `schema.table`.'),
  filter: z.record(z.string(), text.nullable()).optional().describe('A JSONPath filter for each table.'),
  batchSize: count.optional().describe('Events per batch.'),
  cpu: quantity.optional().describe('Cores for the consumer.'),
  memory: quantity.optional().describe('Memory for the consumer.'),
  enableRecovery: z.boolean().optional().describe('Keep events that could not be delivered.'),
});
export type Stream = z.output<typeof stream>;

export const companionFields = {
  enableConnectionPooler: z
    .boolean()
    .optional()
    .describe('Run a pooler for the primary. `connectionPooler` implies it.'),
  enableReplicaConnectionPooler: z.boolean().optional().describe('Run a pooler for the replicas.'),
  connectionPooler: connectionPooler.optional().describe('Overrides the `connection_pooler_*` configuration.'),
  enableLogicalBackup: z.boolean().optional().describe('Dump all databases on a schedule.'),
  logicalBackupSchedule: schedule.optional().describe('Cron schedule. Overrides `logical_backup_schedule`.'),
  logicalBackupRetention: text.optional().describe('How long dumps are kept, such as `2 weeks`.'),
  streams: z.array(stream).optional().describe('Change data capture through FabricEventStream objects.'),
};
