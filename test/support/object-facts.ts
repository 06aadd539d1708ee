import { resources } from '../../shared/kube/resources.ts';
import type { Herd } from './herd.ts';

const kinds = [
  'StatefulSet',
  'Deployment',
  'CronJob',
  'Service',
  'Secret',
  'PodDisruptionBudget',
  'PersistentVolumeClaim',
];

function* leaves(value: unknown, path: string): Generator<string> {
  if (typeof value !== 'object' || value === null) yield `${path} = ${value}`;
  else if (Array.isArray(value)) {
    for (const [index, item] of value.entries()) yield* leaves(item, `${path}[${index}]`);
  } else for (const [key, inner] of Object.entries(value)) yield* leaves(inner, `${path}.${key}`);
}

/** The order of keys in SPILO_CONFIGURATION means nothing. */
const withParsedConfiguration = (_key: string, value) =>
  value?.name === 'SPILO_CONFIGURATION' ? { ...value, value: JSON.parse(value.value) } : value;

/** Every value in the objects that an operator makes, as `Kind name.path = value`, but for pgherd's own marks. */
export async function objectFacts({ kube }: Herd, namespace: string): Promise<string[]> {
  const lists = kinds.map(async (kind) =>
    (await kube.list(resources[kind], { namespace })).flatMap(({ metadata, spec, data, type }) => {
      const { name, uid, labels, annotations, ownerReferences } = metadata;
      const content = JSON.stringify({ uid, labels, annotations, ownerReferences, spec, data, type });
      return [...leaves(JSON.parse(content, withParsedConfiguration), `${kind} ${name} `)];
    }),
  );
  return (await Promise.all(lists))
    .flat()
    .filter((fact) => !fact.includes('.pgherd.io/'))
    .sort();
}

/** What only one of two lists has, as in a diff. */
export function differences(before: string[], after: string[]): string[] {
  const only = (these: string[], others: string[]) => these.filter((fact) => !others.includes(fact));
  return [...only(before, after).map((fact) => `- ${fact}`), ...only(after, before).map((fact) => `+ ${fact}`)];
}
