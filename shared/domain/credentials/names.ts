import { apiVersions, type Cluster, type ClusterRef } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import { digest } from '../digest.ts';

type Named = Pick<ClusterRef, 'kind' | 'name'>;

const dnsLabel = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?$/;

export const isNamespaceName = (name: string) => name.length <= 63 && dnsLabel.test(name);
export const isSecretName = (name: string) =>
  name.length <= 253 && name.split('.').every((part) => dnsLabel.test(part));

/** As much of a role's name as an object's name can hold. For the names that Zalando allows, `_` becomes `-`. */
function slugOf(role: string): string {
  const parts = role
    .toLowerCase()
    .split('.')
    .map((part) => part.replace(/[^a-z0-9]/g, '-').replace(/^-+|-+$/g, ''));
  return parts.filter(Boolean).join('.') || `user-${digest(role)}`;
}

export function templatedSecretName(cluster: Named, config: Config, role: string): string {
  const values: Record<string, string | undefined> = {
    username: slugOf(role),
    cluster: cluster.name,
    tprkind: cluster.kind.toLowerCase(),
    tprgroup: apiVersions[cluster.kind].split('/')[0],
  };
  return config.secret_name_template.replace(/\{(\w+)\}/g, (whole, key: string) => values[key] ?? whole);
}

/** The Secret that holds a role's `username` and `password`. */
export function secretNameOf(cluster: Cluster, config: Config, role: string): string {
  const options = cluster.spec.userOptions?.[role];
  return options?.existingSecret?.name ?? options?.secret?.name ?? templatedSecretName(cluster, config, role);
}

export function pendingSecretName({ kind, name }: Named): string {
  return `${name}.pending.${kind.toLowerCase()}.pgherd.io`;
}

export const isPendingSecretName = (name: string) => /\.pending\.\w+\.pgherd\.io$/.test(name);

const datedSuffix = /^(\d\d)(\d\d)(\d\d)(?:_([1-9]\d*))?$/;

export const dateSuffixLength = 'YYMMDD'.length;

/** If `login` is named like a dated login of `role`: its day, and its number among those of that day. */
export function parseDatedLogin(role: string, login: string): { day: Date; counter: number } | undefined {
  const match = login.startsWith(role) ? datedSuffix.exec(login.slice(role.length)) : null;
  if (!match) return undefined;
  const [, year, month, dayOfMonth, counter = '1'] = match;
  const day = new Date(`20${year}-${month}-${dayOfMonth}T00:00:00Z`);
  return Number.isNaN(day.getTime()) ? undefined : { day, counter: Number(counter) };
}

/**
 * `<role>YYMMDD`, as Zalando's operator names it, then `_2`, `_3` on the same day. The count goes on from the
 * published login, so that the name of a revoked one is not used again.
 */
export function nextDatedLogin(role: string, published: string, now: Date, isTaken: (name: string) => boolean): string {
  const base = role + now.toISOString().slice(2, 10).replaceAll('-', '');
  let counter = published.startsWith(base) ? (parseDatedLogin(role, published)?.counter ?? 0) + 1 : 1;
  const named = () => (counter === 1 ? base : `${base}_${counter}`);
  while (isTaken(named())) counter++;
  return named();
}
