import { z } from 'zod';
import type { Metadata, OwnerReference } from '../../contract/objects.ts';
import { digest } from '../digest.ts';

// Pods, claims and Patroni's objects are made by others, so server-side apply cannot tell which keys pgherd put there.

/** Lists what pgherd put on the object, so that it can take it off again. */
export const addedKeysMark = 'pgherd.io/added-keys';

const addedKeysSchema = z.object({
  labels: z.array(z.string()).default([]),
  annotations: z.array(z.string()).default([]),
  owners: z.array(z.string()).default([]),
});
type AddedKeys = z.infer<typeof addedKeysSchema>;

type Strings = Record<string, string>;
export type Additions = Pick<Metadata, 'labels' | 'annotations' | 'ownerReferences'>;

export interface MetadataPatch {
  labels?: Record<string, string | null>;
  annotations?: Record<string, string | null>;
  ownerReferences?: OwnerReference[];
}

interface Options {
  /** What an object without the mark was given when it was made. */
  bornWith?: Additions;
  /** Annotations that stay as they are. */
  kept?: readonly string[];
}

function keysOf({ labels = {}, annotations = {}, ownerReferences = [] }: Additions): AddedKeys {
  return {
    labels: Object.keys(labels).sort(),
    annotations: Object.keys(annotations).sort(),
    owners: ownerReferences.map(({ uid }) => uid).sort(),
  };
}

export function markOf(additions: Additions): Strings {
  const lists = Object.entries(keysOf(additions)).filter(([, keys]) => keys.length > 0);
  return { [addedKeysMark]: JSON.stringify(Object.fromEntries(lists)) };
}

function markedKeys(live: Metadata): AddedKeys | undefined {
  try {
    return addedKeysSchema.parse(JSON.parse(live.annotations?.[addedKeysMark] ?? ''));
  } catch {
    return undefined;
  }
}

/** A merge patch that gives `live` these additions in place of our earlier ones. Undefined if it has them. */
export function planMetadata(live: Metadata, wanted: Additions, options: Options = {}): MetadataPatch | undefined {
  const previous = markedKeys(live) ?? keysOf(options.bornWith ?? {});
  const labels = changesOf(live.labels, wanted.labels, previous.labels);
  const annotations = changesOf(live.annotations, wanted.annotations, previous.annotations);
  for (const key of options.kept ?? []) delete annotations[key];
  const owners = changedOwners(live.ownerReferences, wanted.ownerReferences, previous.owners);

  const changed = Object.keys({ ...labels, ...annotations }).length > 0 || owners !== undefined;
  if (!changed && digest(previous) === digest(keysOf(wanted))) return undefined;
  return { labels, annotations: { ...annotations, ...markOf(wanted) }, ownerReferences: owners };
}

function changesOf(live: Strings = {}, wanted: Strings = {}, previous: string[]): Record<string, string | null> {
  const removed = previous.filter((key) => key in live && !(key in wanted)).map((key) => [key, null]);
  const set = Object.entries(wanted).filter(([key, value]) => live[key] !== value);
  return Object.fromEntries([...removed, ...set]);
}

function changedOwners(live: OwnerReference[] = [], wanted: OwnerReference[] = [], previous: string[]) {
  const ours = new Set([...previous, ...wanted.map(({ uid }) => uid)]);
  const present = live.filter(({ uid }) => ours.has(uid));
  if (digest(present) === digest(wanted)) return undefined;
  return [...wanted, ...live.filter(({ uid }) => !ours.has(uid))];
}
