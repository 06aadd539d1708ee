// What runs in the pods of a `postgresql`: PostgreSQL, Patroni, and where the data first comes from.
import { z } from 'zod';
import { maintenanceWindow } from '../maintenance-window.ts';
import { count, majorVersion, setting, text, textList, textMap, textMatching } from '../values.ts';

const postgresql = z.object({
  version: majorVersion.describe('Major version. Raising it upgrades the cluster.'),
  parameters: z.record(z.string(), setting).optional().describe('Server settings, as in postgresql.conf.'),
});

const patroni = z.object({
  initdb: textMap.optional().describe('Options for `initdb`, such as `encoding` or `data-checksums`.'),
  pg_hba: textList.optional().describe("Lines of pg_hba.conf, in place of Spilo's."),
  ttl: count.optional().describe('Seconds that the leader lock lasts.'),
  loop_wait: count.optional().describe("Seconds between Patroni's checks."),
  retry_timeout: count.optional().describe('Seconds for which Patroni retries its store and PostgreSQL.'),
  maximum_lag_on_failover: z.int().optional().describe('Bytes by which a replica may lag and still be promoted.'),
  slots: z
    .record(z.string(), textMap)
    .optional()
    .describe('Permanent replication slots: `type`, `database`, `plugin`.'),
  synchronous_mode: z.boolean().optional().describe('Commit only once a replica has the change.'),
  synchronous_mode_strict: z.boolean().optional().describe('Stop writes while there is no such replica.'),
  synchronous_node_count: count.optional().describe('How many replicas must have the change.'),
  failsafe_mode: z.boolean().optional().describe("Keep the primary up while Patroni's store is down."),
});

const timestamp = textMatching(
  /^(\d{4}-\d\d-\d\d[Tt]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d))?$/,
  'must be a time with its offset, such as 2026-03-01T12:00:00+00:00',
);

const clone = z.object({
  cluster: text.describe('Name of the source cluster.'),
  uid: text.optional().describe("UID of the source's manifest, which is part of its archive's path."),
  timestamp: timestamp.optional().describe('Restore the WAL archive to this time. Without it, copy the live cluster.'),
  s3_wal_path: text.optional().describe('Path of the archive, if it is not the usual one.'),
  s3_endpoint: text.optional().describe('Address of an S3-compatible store.'),
  s3_access_key_id: text.optional().describe('Access key for the archive.'),
  s3_secret_access_key: text.optional().describe('Secret key for the archive.'),
  s3_force_path_style: z.boolean().optional().describe('Put the bucket in the path of requests, not in the host.'),
});

const standby = z
  .object({
    standby_host: text.optional().describe('Primary to stream from.'),
    standby_port: text.optional().describe('Its port. By default 5432.'),
    standby_primary_slot_name: text.optional().describe('Replication slot to use there.'),
    s3_wal_path: text.optional().describe('WAL archive in S3 to follow.'),
    gs_wal_path: text.optional().describe('WAL archive in Google Cloud Storage to follow.'),
  })
  .refine(
    (source) => source.standby_host || source.s3_wal_path || source.gs_wal_path,
    'needs standby_host, s3_wal_path or gs_wal_path; to promote the cluster, remove standby',
  )
  .refine((source) => !(source.s3_wal_path && source.gs_wal_path), 'takes s3_wal_path or gs_wal_path, not both');

export const serverFields = {
  postgresql: postgresql.describe('Version and settings of PostgreSQL.'),
  patroni: patroni.optional().describe('Settings of Patroni.'),
  maintenanceWindows: z
    .array(maintenanceWindow)
    .optional()
    .describe('When major upgrades may run, in UTC: `01:00-06:00` or `Sat:01:00-06:00`.'),
  clone: clone.optional().describe('Start as a copy of another cluster.'),
  standby: standby.optional().describe('Follow another cluster, read-only. Removing this promotes the cluster.'),
};
