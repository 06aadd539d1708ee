import type { ConfigKey } from './schema.ts';

const noPolling = 'pgherd watches for changes and does not poll';
const oneHistory = 'all clusters share one history, whose length PGHERD_HISTORY_EVENTS sets';
export const noEbs = 'pgherd makes no calls to AWS; volumes follow their claims and their StorageClass';

/** Keys that are accepted and have no effect, each with the reason. */
export const unusedKeys: Partial<Record<ConfigKey, string>> = {
  ready_wait_interval: noPolling,
  ready_wait_timeout: noPolling,
  resource_check_interval: noPolling,
  resource_check_timeout: 'a job that waits says so in its condition, and goes on when the object is there',
  resync_period: 'Kubernetes objects are watched, and roles and databases are checked every repair_period',
  aws_region: noEbs,
  crd_categories: 'the CRDs are in the category `all`',
  enable_crd_registration: 'the chart or `pgherd crds` installs the CRDs; the operator has no right to',
  api_port: 'PGHERD_HTTP_PORT sets the port',
  ring_log_lines: oneHistory,
  cluster_history_entries: oneHistory,
  workers: 'worker pods and PGHERD_CONCURRENCY set how much runs at once',
  debug_logging: 'PGHERD_LOG_LEVEL sets the detail of logs',
  ignored_annotations: 'annotations that others set are always left alone',
  enable_load_balancer: "Zalando's operator ignores it too; use enable_master_load_balancer",
};

/** Keys that only version 1 of Zalando's operator has. */
export const retiredKeys: Record<string, string> = {
  enable_crd_validation: 'manifests are always validated',
  enable_ebs_gp3_migration: noEbs,
  enable_ebs_gp3_migration_max_size: noEbs,
};
