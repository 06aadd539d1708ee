import type { ClusterRef } from '../contract/cluster.ts';
import type { Config } from '../contract/config/index.ts';
import type { Live, Pod } from '../contract/objects.ts';
import { baseLabels } from '../domain/child-metadata.ts';
import { postgresPort } from '../domain/services/names.ts';
import { ordinalOf } from '../domain/workload/names.ts';
import type { KubeClient } from '../kube/client.ts';
import { resources } from '../kube/resources.ts';
import { Patroni } from './client.ts';

type Named = Pick<ClusterRef, 'namespace' | 'name'>;

export interface Primary {
  pod: Live<Pod>;
  host: string;
  port: number;
}

/** The database pods, by ordinal. Others may carry their labels, but not their names. */
export async function listMembers(kube: KubeClient, cluster: Named, config: Config): Promise<Live<Pod>[]> {
  const pods = await kube.list(resources.Pod, { namespace: cluster.namespace, labels: baseLabels(cluster, config) });
  return pods
    .filter((pod) => pod.metadata.name === `${cluster.name}-${ordinalOf(pod)}`)
    .sort((a, b) => ordinalOf(a) - ordinalOf(b));
}

/**
 * The pod that takes writes, if any does; a standby cluster has none. Patroni is asked who holds its leader lock,
 * because a frozen primary keeps its `master` label beside its successor's.
 */
export async function findPrimary(
  kube: KubeClient,
  cluster: Named,
  config: Config,
  patroni = new Patroni(config.patroni_api_check_timeout),
): Promise<Primary | undefined> {
  const answers = (await listMembers(kube, cluster, config)).map(async (pod) => {
    await patroni.assertPrimary(pod);
    return { pod, host: pod.status?.podIP ?? '', port: postgresPort };
  });
  return Promise.any(answers).catch(() => undefined);
}
