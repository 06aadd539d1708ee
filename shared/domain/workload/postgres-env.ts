import type { ManagedCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import { firstDefinitions, fromField, passwordOf, variables } from './env-vars.ts';
import { dataMountPath, type EnvVar, envValue, type PodTemplate } from './names.ts';
import { criticalOperationLabel } from './pod-metadata.ts';
import { archiveEnv, cloneEnv, standbyEnv } from './source-env.ts';
import { spiloConfiguration } from './spilo-configuration.ts';
import { patroniStore } from './store.ts';
import { tlsFiles } from './volumes.ts';

export interface EnvFacts {
  /** The StatefulSet's template, or while there is none, a pod. */
  existing: PodTemplate | undefined;
  version: string;
  /** From `pod_environment_secret`, then from `pod_environment_configmap`. */
  sharedEnv: readonly EnvVar[];
}

/** The database container's variables, in the order of Zalando's operator, on which `$(NAME)` references depend. */
export function postgresEnv(cluster: ManagedCluster, config: Config, facts: EnvFacts): EnvVar[] {
  const source = [...cloneEnv(cluster, config), ...standbyEnv(cluster, config)];
  const own = cluster.spec.env?.filter(({ name }) => !source.some((variable) => variable.name === name));
  const tls = tlsFiles(cluster);
  return firstDefinitions(
    identityEnv(cluster, config),
    spiloEnv(cluster, config, facts.version),
    storeEnv(config, facts.existing),
    own,
    source,
    facts.sharedEnv,
    archiveEnv(cluster, config),
    variables({ SSL_CERTIFICATE_FILE: tls?.certificate, SSL_PRIVATE_KEY_FILE: tls?.key, SSL_CA_FILE: tls?.ca }),
  );
}

function identityEnv(cluster: ManagedCluster, config: Config): EnvVar[] {
  return [
    ...variables({ SCOPE: cluster.name, PGROOT: `${dataMountPath}/pgroot` }),
    fromField('POD_IP', 'status.podIP'),
    fromField('POD_NAMESPACE', 'metadata.namespace'),
    ...variables({
      PGUSER_SUPERUSER: config.super_username,
      KUBERNETES_SCOPE_LABEL: config.cluster_name_label,
      KUBERNETES_ROLE_LABEL: config.pod_role_label,
    }),
    passwordOf('PGPASSWORD_SUPERUSER', cluster, config, config.super_username),
    ...variables({ PGUSER_STANDBY: config.replication_username }),
    passwordOf('PGPASSWORD_STANDBY', cluster, config, config.replication_username),
  ];
}

function spiloEnv(cluster: ManagedCluster, config: Config, version: string): EnvVar[] {
  return variables({
    PAM_OAUTH2: config.pam_configuration ?? '',
    HUMAN_ROLE: config.pam_role_name ?? '',
    ENABLE_WAL_PATH_COMPAT: config.enable_spilo_wal_path_compat ? 'true' : undefined,
    PGVERSION: config.enable_pgversion_env_var ? version : undefined,
    KUBERNETES_LABELS: JSON.stringify(config.cluster_labels, Object.keys(config.cluster_labels).sort()),
    SPILO_CONFIGURATION: spiloConfiguration(cluster, config, version),
  });
}

function storeEnv(config: Config, existing: PodTemplate | undefined): EnvVar[] {
  const store = patroniStore(existing, config);
  if (store === 'etcd') return variables({ ETCD_HOST: config.etcd_host || envValue(existing, 'ETCD_HOST') });
  const bootstrapLabels = JSON.stringify({ [criticalOperationLabel]: 'true' });
  return variables({
    DCS_ENABLE_KUBERNETES_API: 'true',
    KUBERNETES_BOOTSTRAP_LABELS: config.enable_pod_disruption_budget ? bootstrapLabels : undefined,
    KUBERNETES_USE_CONFIGMAPS: store === 'configmaps' ? 'true' : undefined,
  });
}
