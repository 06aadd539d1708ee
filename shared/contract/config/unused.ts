import type { ConfigKey } from './schema.ts';

const noPolling = 'pgherd watches for changes and does not poll';
const noEbs = 'pgherd makes no calls to AWS; volumes grow through their claims';

/** Keys that are accepted and have no effect, each with the reason. */
export const unusedKeys: Partial<Record<ConfigKey, string>> = {
  ready_wait_interval: noPolling,
  ready_wait_timeout: noPolling,
  resource_check_interval: noPolling,
  workers: 'add worker pods, or set PGHERD_CONCURRENCY',
  debug_logging: 'set PGHERD_LOG_LEVEL',
  ignored_annotations: 'annotations that others set are always left alone',
  enable_load_balancer: "Zalando's operator ignores it too; use enable_master_load_balancer",
};

/** Keys that only version 1 of Zalando's operator has. */
export const retiredKeys: Record<string, string> = {
  enable_crd_validation: 'manifests are always validated',
  enable_ebs_gp3_migration: noEbs,
  enable_ebs_gp3_migration_max_size: noEbs,
};
