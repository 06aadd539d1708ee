import type { ManagedCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import { secretNameOf } from '../credentials/names.ts';
import type { EnvVar } from './names.ts';

/** One variable for each value that is defined. */
export function variables(values: Record<string, string | undefined>): EnvVar[] {
  return Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : [{ name, value }]));
}

export function fromField(name: string, fieldPath: string): EnvVar {
  return { name, valueFrom: { fieldRef: { apiVersion: 'v1', fieldPath } } };
}

export function fromSecret(name: string, secret: string, key = 'password'): EnvVar {
  return { name, valueFrom: { secretKeyRef: { name: secret, key } } };
}

export function passwordOf(name: string, cluster: ManagedCluster, config: Config, role: string): EnvVar {
  const key = cluster.spec.userOptions?.[role]?.existingSecret?.passwordKey;
  return fromSecret(name, secretNameOf(cluster, config, role), key);
}

/** Joins the lists. Of variables whose names differ at most in case, the first stays. */
export function firstDefinitions(...lists: (readonly EnvVar[] | undefined)[]): EnvVar[] {
  const byName = new Map<string, EnvVar>();
  for (const variable of lists.flatMap((list) => list ?? [])) {
    const key = variable.name.toUpperCase();
    if (!byName.has(key)) byName.set(key, variable);
  }
  return [...byName.values()];
}
