import { decodeSecret } from '../../../support/test-cluster.ts';
import type { Tenant } from '../tenant.ts';
import type { Snapshot } from './snapshot.ts';

const systemUsers = ['postgres', 'standby', 'pooler'];

/** The tenant's Secrets and roles that no declared user accounts for. Those of a deleted manifest stay on purpose. */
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
  return [
    ...secrets.map((name) => `Secret ${name} is left`),
    ...logins.map(({ name }) => `${name} can still log in`),
    ...undropped(tenant, snapshot).map((name) => `role ${name} is left`),
  ];
}

/** The roles and dated logins of removed users whose policy is `drop`, whether or not they can log in. */
function undropped({ known, users, spec }: Tenant, snapshot: Snapshot): string[] {
  const policyOf = (user: string) => spec.userOptions?.[user]?.onRemoval ?? spec.userDefaults?.onRemoval;
  const dropped = [...known].filter((user) => !users.includes(user) && policyOf(user) === 'drop');
  return [...snapshot.roles.keys()].filter((name) => dropped.includes(name.replace(/\d{6}(_\d+)?$/, '')));
}
