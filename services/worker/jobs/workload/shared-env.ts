import { Stalled } from '../../../../shared/domain/outcome.ts';
import { fromSecret } from '../../../../shared/domain/workload/env-vars.ts';
import type { EnvVar } from '../../../../shared/domain/workload/names.ts';
import { resources } from '../../../../shared/kube/resources.ts';
import type { JobContext } from '../../job.ts';

/** The variables that the configuration gives every database pod. Of two with one name, the first counts. */
export async function readSharedEnv(context: JobContext): Promise<EnvVar[]> {
  return (await Promise.all([secretEnv(context, 'pod_environment_secret'), configMapEnv(context)])).flat();
}

/** A reference to each key of the Secret that a configuration key names, in the cluster's namespace. */
export async function secretEnv(
  { kube, config, cluster: { namespace } }: JobContext,
  key: 'pod_environment_secret' | 'logical_backup_cronjob_environment_secret',
): Promise<EnvVar[]> {
  const name = config[key];
  if (!name) return [];
  const secret = await kube.get(resources.Secret, { namespace, name });
  if (!secret)
    throw new Stalled('EnvironmentMissing', `${key} names Secret ${namespace}/${name}, which does not exist`);
  const keys = Object.keys(secret.data ?? {}).sort();
  return keys.map((variable) => fromSecret(variable, name, variable));
}

async function configMapEnv({ kube, config, cluster, operatorNamespace }: JobContext): Promise<EnvVar[]> {
  if (!config.pod_environment_configmap) return [];
  const { name, namespace: home = operatorNamespace } = config.pod_environment_configmap;
  const namespaces = [...new Set([home, cluster.namespace])];
  for (const namespace of namespaces) {
    const configMap = await kube.get(resources.ConfigMap, { namespace, name });
    if (!configMap) continue;
    const keys = Object.keys(configMap.data ?? {}).sort();
    return keys.map((variable) => ({ name: variable, value: configMap.data?.[variable] }));
  }
  const message = `pod_environment_configmap names ConfigMap ${name}, which is not in ${namespaces.join(' or ')}`;
  throw new Stalled('EnvironmentMissing', message);
}
