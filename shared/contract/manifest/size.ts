import { isTooDeep, limits, tooDeep } from '../limits.ts';
import { isMap } from '../outline.ts';
import type { Problem } from '../problem.ts';

const entriesOf = (value: unknown) => (isMap(value) ? Object.values(value) : []);

/** Looks at the raw spec, so that an oversized one is refused before any work is spent on it. */
export function sizeProblems(spec: Record<string, unknown>): Problem[] {
  if (isTooDeep(spec)) return [tooDeep];

  const prepared = entriesOf(spec.preparedDatabases);
  const schemas = prepared.flatMap((database) => (isMap(database) ? entriesOf(database.schemas) : []));
  const measures = [
    { unit: 'users', path: ['spec', 'users'], size: entriesOf(spec.users).length },
    { unit: 'databases', path: ['spec'], size: entriesOf(spec.databases).length + prepared.length },
    { unit: 'schemas', path: ['spec', 'preparedDatabases'], size: schemas.length },
    { unit: 'bytes', path: ['spec'], size: Buffer.byteLength(JSON.stringify(spec)) },
  ] as const;

  return measures
    .filter(({ unit, size }) => size > limits[unit])
    .map(({ unit, path, size }) => ({
      path: [...path],
      message: `has ${size} ${unit}, and the limit for one manifest is ${limits[unit]}`,
    }));
}
