import type { ManagedCluster } from '../../contract/cluster.ts';
import type { Problem } from '../../contract/problem.ts';

/** Spilo sets these in each pod's own configuration, which beats the shared one. So they travel in the pod template. */
const localParameters = new Set([
  'archive_command',
  'bg_mon.history_buckets',
  'bg_mon.listen_address',
  'extwlist.custom_path',
  'extwlist.extensions',
  'log_destination',
  'log_directory',
  'log_file_mode',
  'log_filename',
  'log_rotation_age',
  'log_truncate_on_rotation',
  'logging_collector',
  'pg_stat_statements.track_utility',
  'shared_buffers',
  'shared_preload_libraries',
  'ssl',
  'ssl_ca_file',
  'ssl_cert_file',
  'ssl_crl_file',
  'ssl_key_file',
]);

export function splitParameters(parameters: Record<string, string> = {}) {
  const entries = Object.entries(parameters);
  return {
    local: Object.fromEntries(entries.filter(([name]) => localParameters.has(name))),
    shared: Object.fromEntries(entries.filter(([name]) => !localParameters.has(name))),
  };
}

/**
 * What Spilo puts in a new cluster's shared configuration. A setting that leaves the manifest returns to this, so
 * that taking out a redundant `archive_mode: "on"` does not stop archiving.
 */
export const spiloDefaults = {
  settings: { ttl: 30, loop_wait: 10, retry_timeout: 10, maximum_lag_on_failover: 33554432 },
  parameters: {
    archive_mode: 'on',
    archive_timeout: '1800s',
    autovacuum_analyze_scale_factor: 0.02,
    autovacuum_max_workers: 5,
    autovacuum_vacuum_scale_factor: 0.05,
    checkpoint_completion_target: 0.9,
    log_autovacuum_min_duration: 0,
    log_checkpoints: 'on',
    log_connections: 'on',
    log_disconnections: 'on',
    log_line_prefix: '%t [%p]: [%l-1] %c %x %d %u %a %h ',
    log_lock_waits: 'on',
    log_min_duration_statement: 500,
    log_statement: 'ddl',
    log_temp_files: 0,
    tcp_keepalives_idle: 900,
    tcp_keepalives_interval: 100,
    track_functions: 'all',
    wal_compression: 'on',
  },
};

/** Commonly set parameters that PostgreSQL reads only at start. This is for forecasts; restarts follow Patroni's word. */
export const startUpParameters = new Set([
  'archive_mode',
  'autovacuum_freeze_max_age',
  'autovacuum_max_workers',
  'huge_pages',
  'io_method',
  'max_connections',
  'max_files_per_process',
  'max_locks_per_transaction',
  'max_logical_replication_workers',
  'max_pred_locks_per_transaction',
  'max_prepared_transactions',
  'max_replication_slots',
  'max_wal_senders',
  'max_worker_processes',
  'pg_stat_statements.max',
  'superuser_reserved_connections',
  'track_activity_query_size',
  'track_commit_timestamp',
  'wal_buffers',
  'wal_level',
  'wal_log_hints',
]);

interface Rule {
  accepts: (value: string) => boolean;
  /** Completes a sentence about Patroni. */
  demand: string;
}

const takes = (what: string, accepts: Rule['accepts']): Rule => ({
  accepts,
  demand: `takes only ${what}, and otherwise uses its default`,
});
const atLeast = (least: number) => takes(`${least} or more`, (value) => Math.round(Number(value)) >= least);
const onOrOff = takes('on or off', (value) => /^(on|true|yes|1|off|false|no|0)$/i.test(value));
const reserved: Rule = { accepts: () => false, demand: 'sets it itself' };

function megabytes(size: string): number {
  const [, amount, unit = 'MB'] = /^\s*([\d.]+)\s*([kMGT]?B)?\s*$/.exec(size) ?? [];
  return Math.round(Number(amount) * 1024 ** (['B', 'kB', 'MB', 'GB', 'TB'].indexOf(unit) - 2));
}

/** Patroni checks these, and says only in its log that it has put another value in their place. */
const patroniRules = new Map<string, Rule>([
  ['cluster_name', reserved],
  ['hot_standby', takes('on', (value) => /^(on|true|yes|1)$/i.test(value))],
  ['listen_addresses', reserved],
  ['max_connections', atLeast(25)],
  ['max_locks_per_transaction', atLeast(32)],
  ['max_prepared_transactions', atLeast(0)],
  ['max_replication_slots', atLeast(4)],
  ['max_wal_senders', atLeast(3)],
  ['max_worker_processes', atLeast(2)],
  ['port', reserved],
  ['track_commit_timestamp', onOrOff],
  ['wal_keep_segments', atLeast(1)],
  ['wal_keep_size', takes('16MB or more', (value) => megabytes(value) >= 16)],
  ['wal_level', takes('replica or logical', (value) => /^(hot_standby|replica|logical)$/i.test(value))],
  ['wal_log_hints', onOrOff],
]);

export function ignoredParameters({ spec }: ManagedCluster): Problem[] {
  return Object.entries(spec.postgresql.parameters ?? {}).flatMap(([name, value]) => {
    const rule = patroniRules.get(name.toLowerCase());
    if (!rule || rule.accepts(value)) return [];
    return [{ path: ['spec', 'postgresql', 'parameters', name], message: `is ignored: Patroni ${rule.demand}` }];
  });
}
