import type { Cluster } from '../contract/cluster.ts';
import type { Config } from '../contract/config/index.ts';
import type { ObservationType } from '../contract/events.ts';
import { roleSources } from './roles/infrastructure.ts';
import { podBindingName } from './services/pod-account.ts';

/** An object that a cluster depends on without owning it, and the event that a change to it raises. */
export interface Reference {
  kind: 'Secret' | 'ConfigMap' | 'ServiceAccount' | 'RoleBinding' | 'PostgresTeam';
  /** Left out, it is each cluster's own namespace. */
  namespace?: string;
  /** `*` stands for all objects of the kind, in every watched namespace. */
  name: string;
  raises: ObservationType;
}

/** What every `postgresql` depends on. */
export function configReferences(config: Config, operatorNamespace: string): Reference[] {
  const references: Reference[] = [
    { kind: 'ServiceAccount', name: config.pod_service_account_name, raises: 'AccountDrifted' },
    { kind: 'RoleBinding', name: podBindingName(config), raises: 'AccountDrifted' },
  ];
  const raises = 'PodEnvironmentChanged';
  if (config.pod_environment_secret) references.push({ kind: 'Secret', name: config.pod_environment_secret, raises });
  const backupSecret = config.logical_backup_cronjob_environment_secret;
  if (backupSecret) references.push({ kind: 'Secret', name: backupSecret, raises: 'BackupObserved' });
  const configMap = config.pod_environment_configmap;
  if (configMap) {
    references.push({ kind: 'ConfigMap', ...configMap, raises });
    if (!configMap.namespace)
      references.push({ kind: 'ConfigMap', ...configMap, namespace: operatorNamespace, raises });
  }
  return [...references, ...roleReferences(config, operatorNamespace)];
}

/** Where infrastructure roles and team members come from. */
function roleReferences(config: Config, operatorNamespace: string): Reference[] {
  const references = roleSources(config, operatorNamespace).flatMap(({ key }): Reference[] => [
    { kind: 'Secret', ...key, raises: 'SecretEdited' },
    { kind: 'ConfigMap', ...key, raises: 'SecretEdited' },
  ]);
  const raises = 'TeamsChanged';
  if (config.enable_postgres_team_crd) references.push({ kind: 'PostgresTeam', name: '*', raises });
  if (config.enable_teams_api)
    references.push({ kind: 'Secret', namespace: operatorNamespace, ...config.oauth_token_secret_name, raises });
  return references;
}

/** The Secrets that one manifest names. */
export function manifestReferences(cluster: Cluster): Reference[] {
  const server = cluster.kind === 'ExternalPostgres' ? cluster.spec.server : undefined;
  const supplied = Object.values(cluster.spec.userOptions ?? {}).map(({ existingSecret }) => existingSecret?.name);
  const names = new Set([server?.adminSecret, server?.caSecret, ...supplied]);
  return [...names].flatMap((name) => (name ? [{ kind: 'Secret', name, raises: 'SecretEdited' }] : []));
}
