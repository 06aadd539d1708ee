import { fieldManager } from '../contract/markers.ts';
import type { Live, Metadata } from '../contract/objects.ts';
import { isRecord } from './digest.ts';
import { comesBack } from './server-defaults.ts';

type ManagedFields = NonNullable<Metadata['managedFields']>;

/** Kubernetes' tree of owned fields: `f:<name>` for a field, `k:<keys>` and `v:<value>` for a list item. */
interface FieldSet {
  [step: string]: FieldSet;
}

const zalandoManager = 'postgres-operator';

const isOurs = (entry: ManagedFields[number]) => entry.manager === fieldManager && entry.operation === 'Apply';
const isZalandos = (entry: ManagedFields[number]) => entry.manager === zalandoManager && !entry.subresource;
const fieldsOf = (entry: ManagedFields[number] | undefined) => (entry?.fieldsV1 ?? {}) as FieldSet;

export function ownedFields(live: Live): FieldSet {
  return fieldsOf(live.metadata.managedFields?.find(isOurs));
}

/**
 * The paths of `value` that the field set does not cover. Whoever changes or removes a field takes it from its
 * manager, so this finds drift without comparing values that the server has defaulted or normalised.
 */
export function uncoveredPaths(value: unknown, owned: FieldSet | undefined, path = ''): string[] {
  if (!owned) return [path];
  const atomic = path !== '' && Object.keys(owned).length === 0;
  if (atomic) return [];
  if (Array.isArray(value))
    return value.flatMap((item, i) => uncoveredPaths(item, itemFields(item, owned), `${path}[${i}]`));
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([key, field]) =>
    uncoveredPaths(field, owned[`f:${key}`], path ? `${path}.${key}` : key),
  );
}

function itemFields(item: unknown, list: FieldSet): FieldSet | undefined {
  if (!isRecord(item)) return list[`v:${JSON.stringify(item)}`];
  const step = Object.keys(list).find((candidate) => {
    if (!candidate.startsWith('k:')) return false;
    // A key that the item lacks was defaulted, as a port's protocol is.
    return Object.entries(JSON.parse(candidate.slice(2))).every(([key, value]) => (item[key] ?? value) === value);
  });
  return step === undefined ? undefined : list[step];
}

/** The paths that `live` loses because the field set covers them and `value` has dropped them. */
export function droppedPaths(value: unknown, live: unknown, owned: FieldSet | undefined, path = ''): string[] {
  if (!owned) return [];
  if (Array.isArray(value) && Array.isArray(live))
    return value.flatMap((item, i) => droppedPaths(item, live[i], itemFields(item, owned), `${path}[${i}]`));
  if (!isRecord(value) || !isRecord(live)) return [];
  const fields = Object.keys(owned).flatMap((step) => (step.startsWith('f:') ? step.slice(2) : []));
  return fields.flatMap((field) => {
    const here = path ? `${path}.${field}` : field;
    if (value[field] !== undefined) return droppedPaths(value[field], live[field], owned[`f:${field}`], here);
    return comesBack(field, live) ? [] : [here];
  });
}

function union(a: FieldSet, b: FieldSet): FieldSet {
  const merged = { ...a };
  for (const [step, fields] of Object.entries(b)) merged[step] = union(a[step] ?? {}, fields);
  return merged;
}

/**
 * The object's `managedFields` with what Zalando's operator wrote counted as applied by pgherd, so that leaving such
 * a field out removes it. Undefined if there is nothing to take over.
 */
export function takeOverFields(live: Live): ManagedFields | undefined {
  const entries = live.metadata.managedFields ?? [];
  const theirs = entries.find(isZalandos);
  if (!theirs) return undefined;
  const taken = entries.filter((entry) => isOurs(entry) || isZalandos(entry));
  const fieldsV1 = taken.map(fieldsOf).reduce(union);
  const ours = { ...theirs, manager: fieldManager, operation: 'Apply', fieldsV1 };
  return [ours, ...entries.filter((entry) => !taken.includes(entry))];
}

/** The field manager that wrote last, as far as times in whole seconds tell. Kubernetes records no user name. */
export function lastWriter({ managedFields = [] }: Metadata): string | undefined {
  const writers = managedFields.filter(({ manager, subresource }) => manager !== fieldManager && !subresource);
  return writers.toSorted((a, b) => (a.time ?? '').localeCompare(b.time ?? '')).at(-1)?.manager;
}
