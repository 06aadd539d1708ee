import { mergeExtraRoles } from '../../../../shared/domain/roles/extra.ts';
import { infrastructureRoles, type RoleSource, roleSources } from '../../../../shared/domain/roles/infrastructure.ts';
import type { ExtraRoles } from '../../../../shared/domain/roles/model.ts';
import type { KubeClient } from '../../../../shared/kube/client.ts';
import { hasStatus } from '../../../../shared/kube/errors.ts';
import { resources } from '../../../../shared/kube/resources.ts';
import type { JobContext } from '../../job.ts';

type Access = Pick<JobContext, 'kube' | 'config' | 'operatorNamespace'>;

export async function readInfrastructureRoles({ kube, config, operatorNamespace }: Access): Promise<ExtraRoles> {
  const sources = roleSources(config, operatorNamespace);
  return mergeExtraRoles(await Promise.all(sources.map((source) => readSource(kube, source))));
}

async function readSource(kube: KubeClient, source: RoleSource): Promise<Partial<ExtraRoles>> {
  const unavailable = (why: string): Partial<ExtraRoles> => {
    const message = `the infrastructure roles in ${source.key.namespace}/${source.key.name} cannot be read: ${why}`;
    return { unavailable: [{ origin: 'infrastructure', message }] };
  };
  try {
    const [secret, configMap] = await Promise.all([
      kube.get(resources.Secret, source.key),
      kube.get(resources.ConfigMap, source.key),
    ]);
    return secret ? infrastructureRoles(source, secret, configMap?.data) : unavailable('there is no such Secret');
  } catch (error) {
    if (hasStatus(error, 403)) return unavailable(error.message);
    throw error;
  }
}
