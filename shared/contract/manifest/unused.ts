import { noEbs } from '../config/unused.ts';
import { valueAt } from '../outline.ts';
import type { Problem } from '../problem.ts';
import type { ManagedSpec } from './managed.ts';

/** Fields of a `postgresql` that are accepted and have no effect, each with the reason. */
export const unusedFields: Record<string, string> = {
  'volume.iops': noEbs,
  'volume.throughput': noEbs,
  'volume.type': noEbs,
};

export function unusedFieldWarnings(spec: ManagedSpec): Problem[] {
  return Object.entries(unusedFields).flatMap(([field, reason]) => {
    const path = field.split('.');
    const value = valueAt(spec, path);
    return value === undefined ? [] : [{ path: ['spec', ...path], message: `has no effect: ${reason}` }];
  });
}
