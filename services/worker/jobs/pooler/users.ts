import type { ManagedCluster } from '../../../../shared/contract/cluster.ts';
import { secretNameOf } from '../../../../shared/domain/credentials/names.ts';
import type { ListedUser } from '../../../../shared/domain/pooler/user-list.ts';
import { poolerUser } from '../../../../shared/domain/roles/definitions.ts';
import { ownOptions } from '../../../../shared/domain/roles/options.ts';
import { secretValue } from '../../../../shared/domain/secret-data.ts';
import { resources } from '../../../../shared/kube/resources.ts';
import { loadRoles } from '../../credentials/load-roles.ts';
import type { JobContext } from '../../job.ts';

type Context = JobContext<ManagedCluster>;

/** The login with which PgBouncer looks up passwords. Undefined until its Secret exists. */
export async function readOwnLogin({ cluster, config, kube }: Context): Promise<ListedUser | undefined> {
  const role = poolerUser(cluster, config);
  const secret = await kube.get(resources.Secret, {
    namespace: cluster.namespace,
    name: secretNameOf(cluster, config, role),
  });
  const username = ownOptions(cluster, role).existingSecret ? role : secretValue(secret, 'username');
  const password = secretValue(secret, 'password');
  return username && password ? { username, password } : undefined;
}

/** Undefined while their Secrets cannot be read, which must not be taken for their removal. */
export async function readInfrastructureLogins(context: Context): Promise<ListedUser[] | undefined> {
  const { roles, heldOrigins } = await loadRoles(context, { teams: false });
  if (heldOrigins.has('infrastructure')) return undefined;
  return roles.flatMap(({ name, origin, credential }) => {
    const source = origin === 'infrastructure' ? credential?.source : undefined;
    return source?.type === 'given' ? [{ username: name, password: source.password }] : [];
  });
}
