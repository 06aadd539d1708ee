// Tells pgherd's documents from the rest of a repository.
import { apiVersions } from '../../../shared/contract/cluster.ts';
import { holdsConfigGroups } from '../../../shared/contract/config/helm.ts';
import { groupOf } from '../../../shared/contract/config/schema.ts';
import { nearest } from '../../../shared/contract/nearest.ts';
import { isMap, textOrEmpty, valueAt } from '../../../shared/contract/outline.ts';
import type { Path, Problem } from '../../../shared/contract/problem.ts';
import type { FileDocument } from '../documents/index.ts';

type Fields = Record<string, unknown>;

export type Subject =
  | { type: 'cluster' | 'team' | 'config'; object: Fields }
  | { type: 'values'; object: Fields; path: Path }
  | { type: 'mistyped'; problem: Problem };

const ourKinds = new Map<string, { apiVersion: string; type: 'cluster' | 'team' | 'config' }>([
  ['postgresql', { apiVersion: apiVersions.postgresql, type: 'cluster' }],
  ['ExternalPostgres', { apiVersion: apiVersions.ExternalPostgres, type: 'cluster' }],
  ['PostgresTeam', { apiVersion: apiVersions.postgresql, type: 'team' }],
  ['OperatorConfiguration', { apiVersion: apiVersions.postgresql, type: 'config' }],
]);

const apiGroupOf = (apiVersion: string) => apiVersion.split('/')[0];
const ourApiGroups = Object.values(apiVersions).map(apiGroupOf);

/** Undefined for a document of another kind. */
export function subjectIn({ value, named }: FileDocument): Subject | undefined {
  if (isMap(value)) return subjectOf(value);
  return named ? { type: 'mistyped', problem: { path: [], message: 'is not a Kubernetes object' } } : undefined;
}

export function subjectOf(object: Fields): Subject | undefined {
  const kind = textOrEmpty(object.kind);
  const apiVersion = textOrEmpty(object.apiVersion);
  const ours = ourKinds.get(kind);
  const inOurGroup = ourApiGroups.includes(apiGroupOf(apiVersion));
  const mistyped = (field: string, message: string): Subject => ({
    type: 'mistyped',
    problem: { path: [field], message },
  });

  if (ours && apiVersion === ours.apiVersion) return { type: ours.type, object };
  // Other operators have an OperatorConfiguration too.
  if (ours && (inOurGroup || ours.type !== 'config')) return mistyped('apiVersion', `must be ${ours.apiVersion}`);
  if (inOurGroup && kind === '') return mistyped('kind', 'is required');
  if (inOurGroup) return mistyped('kind', `is unknown; the nearest real one is ${nearest(kind, [...ourKinds.keys()])}`);
  if (kind === 'ConfigMap') return isOperatorConfigMap(object) ? { type: 'config', object } : undefined;
  return helmValuesIn(object);
}

/** Any ConfigMap may have a key `workers`, so it takes the usual name or mostly our keys. */
function isOperatorConfigMap({ metadata, data }: Fields): boolean {
  if (isMap(metadata) && (metadata.name === 'postgres-operator' || metadata.name === 'pgherd')) return true;
  const keys = isMap(data) ? Object.keys(data) : [];
  const known = keys.filter((key) => groupOf.has(key)).length;
  return known >= 2 && known >= keys.length / 2;
}

const valuesPaths: Record<string, Path> = {
  HelmRelease: ['spec', 'values'],
  Application: ['spec', 'source', 'helm', 'valuesObject'],
};

function helmValuesIn(object: Fields): Subject | undefined {
  const root = object.kind === undefined ? [] : valuesPaths[textOrEmpty(object.kind)];
  if (!Array.isArray(root)) return undefined;
  // A chart that depends on the operator's keeps its values under that chart's name.
  for (const path of [root, [...root, 'pgherd'], [...root, 'postgres-operator']]) {
    const values = valueAt(object, path);
    if (holdsConfigGroups(values)) return { type: 'values', object: values, path };
  }
  return undefined;
}
