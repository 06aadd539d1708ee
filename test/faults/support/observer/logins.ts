import { resources } from '../../../../shared/kube/resources.ts';
import { decodeSecret } from '../../../support/test-cluster.ts';
import type { Tenant } from '../tenant.ts';

/**
 * Whether the server refuses the credential that the user's Secret holds. An in-place change has a gap between the
 * role and the Secret, which is allowed for as long as the pending Secret holds the password that does work.
 */
export async function isRefused(tenant: Tenant, user: string): Promise<boolean> {
  const { kube, postgres } = tenant.stack;
  const read = (name: string) => kube.get(resources.Secret, { ...tenant.key, name });
  const secret = await read(tenant.secretName(user));
  if (!secret) return false;
  const { username, password } = decodeSecret(secret);
  if (await postgres.canLogIn({ username, password })) return false;

  const pending = decodeSecret(await read(`${tenant.name}.pending.externalpostgres.pgherd.io`));
  const staged = JSON.parse(pending['credentials.json'] ?? '[]').map(({ credential }) => credential);
  const successor = staged.find((credential) => credential.username === username && credential.password !== password);
  if (successor && (await postgres.canLogIn(successor))) return false;
  // A change that cannot be published is taken back, which may have happened between the two tries.
  if (successor && (await postgres.canLogIn({ username, password }))) return false;
  const unchanged = decodeSecret(await read(tenant.secretName(user))).password === password;
  return unchanged && tenant.users.includes(user) && !tenant.excused.has(user);
}
