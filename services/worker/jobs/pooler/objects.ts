import type { ManagedCluster } from '../../../../shared/contract/cluster.ts';
import type { KubeObject } from '../../../../shared/contract/objects.ts';
import type { ServiceRole } from '../../../../shared/domain/features.ts';
import { poolerDeployment } from '../../../../shared/domain/pooler/deployment.ts';
import { poolerLabel, poolerLabels, poolerName, userListName } from '../../../../shared/domain/pooler/settings.ts';
import { changedAtKey, type ListedUser, userList } from '../../../../shared/domain/pooler/user-list.ts';
import { managedService } from '../../../../shared/domain/services/managed-service.ts';
import { allFinished } from '../../../../shared/kube/children.ts';
import { resources } from '../../../../shared/kube/resources.ts';
import type { JobContext } from '../../job.ts';
import { applyService } from '../service-reconcile/apply-service.ts';

type Context = JobContext<ManagedCluster>;

export interface PoolerUsers {
  own: ListedUser;
  infrastructure: ListedUser[];
}

function keyOf({ cluster }: Context, role: ServiceRole) {
  return { namespace: cluster.namespace, name: poolerName(cluster, role) };
}

export async function syncService(context: Context, role: ServiceRole): Promise<void> {
  const { cluster, config, kube } = context;
  const live = await kube.get(resources.Service, keyOf(context, role));
  const selector = { [poolerLabel]: poolerName(cluster, role) };
  const shape = { slot: `${role}Pooler`, selector, labels: poolerLabels(cluster, config, role).selecting } as const;
  await applyService(context, managedService(cluster, config, shape, live), live);
}

/** Applies the user list, then the Deployment that mounts it, and returns the Deployment. */
export async function syncPods(context: Context, role: ServiceRole, { own, infrastructure }: PoolerUsers) {
  const { cluster, config, kube, children, now } = context;
  const [live, liveList] = await Promise.all([
    kube.get(resources.Deployment, keyOf(context, role)),
    kube.get(resources.Secret, { namespace: cluster.namespace, name: userListName(cluster, role) }),
  ]);
  const users = [own, ...infrastructure];
  const list = userList(cluster, config, role, { users, live: liveList, hasPods: live !== undefined, now });
  await children.apply(resources.Secret, list, liveList);

  const statsUsers = infrastructure.map(({ username }) => username);
  const userListChangedAt = list.metadata.annotations?.[changedAtKey];
  const desired = poolerDeployment(cluster, config, role, { live, statsUsers, userListChangedAt });
  return children.apply(resources.Deployment, desired, live);
}

/** The label tells a pooler's objects, whichever operator made them, from others that happen to have their names. */
export async function removePooler(context: Context, role: ServiceRole): Promise<void> {
  const { cluster, kube, children } = context;
  const key = keyOf(context, role);
  const objects = [
    { resource: resources.Deployment, key },
    { resource: resources.Service, key },
    { resource: resources.Secret, key: { ...key, name: userListName(cluster, role) } },
  ];
  await allFinished(
    objects.map(async ({ resource, key: objectKey }) => {
      const live = await kube.get<KubeObject>(resource, objectKey);
      if (live?.metadata.labels?.[poolerLabel] === key.name) await children.remove(resource, live);
    }),
  );
}
