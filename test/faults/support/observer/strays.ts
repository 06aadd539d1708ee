import { decodeSecret } from '../../../support/test-cluster.ts';
import type { Tenant } from '../tenant.ts';
import type { Snapshot } from './snapshot.ts';

const systemUsers = ['postgres', 'standby', 'pooler'];

/** The tenant's Secrets and logins that no declared user accounts for. Those of a deleted manifest stay on purpose. */
export function strays(tenant: Tenant, snapshot: Snapshot): string[] {
  if (!tenant.cluster) return [];
  const expected = [...tenant.known, ...systemUsers].map((user) => tenant.secretName(user));
  const secrets = [...snapshot.Secret.keys()].filter(
    (name) => name.split('.').includes(tenant.name) && !expected.includes(name),
  );
  // No tenant has an overlap, so a replaced login ends at once.
  const published = tenant.users.map((user) => decodeSecret(snapshot.Secret.get(tenant.secretName(user))).username);
  const logins = [...snapshot.roles.values()].filter(
    ({ name, usable }) =>
      usable && name.startsWith(tenant.role('')) && !published.includes(name) && !name.includes('foreign'),
  );
  return [...secrets.map((name) => `Secret ${name} is left`), ...logins.map(({ name }) => `${name} can still log in`)];
}
