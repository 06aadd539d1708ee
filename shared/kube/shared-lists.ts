import pLimit, { type LimitFunction } from 'p-limit';
import type { KubeObject, Live } from '../contract/objects.ts';
import type { Selection } from './client.ts';
import { pathOf, type Resource } from './resources.ts';

type List = <T extends KubeObject>(resource: Resource<T>, selection: Selection) => Promise<Live<T>[]>;

interface Batch {
  values: Set<string>;
  objects: Promise<Live[]>;
}

/** Lists that differ only in the value of their last label. */
interface Family {
  inTurn: LimitFunction;
  /** Not yet sent, and so open to more values. */
  next?: Batch;
  callers: number;
}

/** The three jobs for one cluster's credentials start together, and none should wait for another's list. */
const requestsAtOnce = 3;
/** Keeps the URL below 4 KB. */
const maxValues = 48;
/** Anything else would have the API server refuse the others' values too. */
const labelValue = /^[a-z\d]([\w.-]{0,61}[a-z\d])?$/i;

/**
 * For a list by label, the API server goes through all objects of the kind in the namespace, so a list per cluster makes
 * a sweep quadratic. Lists that pile up are sent as one. Nobody joins a request that is under way, so each answer is as
 * fresh as that of a request of its own.
 */
export function sharingLists(list: List): List {
  const families = new Map<string, Family>();

  function batchOf(family: Family, send: (values: string[]) => Promise<Live[]>): Batch {
    if (family.next && family.next.values.size < maxValues) return family.next;
    const values = new Set<string>();
    const objects = family.inTurn(() => {
      if (family.next?.values === values) family.next = undefined;
      return send([...values]);
    });
    family.next = { values, objects };
    return family.next;
  }

  return async <T extends KubeObject>(resource: Resource<T>, selection: Selection) => {
    const pairs = typeof selection.labels === 'object' ? Object.entries(selection.labels) : [];
    const [label, value] = pairs.pop() ?? [];
    if (!label || !value || !labelValue.test(value)) return list(resource, selection);

    const common = pairs.map((pair) => pair.join('='));
    const key = JSON.stringify([pathOf(resource), { ...selection, labels: [common, label] }]);
    const family = families.getOrInsertComputed(key, () => ({ inTurn: pLimit(requestsAtOnce), callers: 0 }));
    const batch = batchOf(family, (values) =>
      list(resource, { ...selection, labels: [...common, `${label} in (${values.join(',')})`].join(',') }),
    );
    batch.values.add(value);
    family.callers++;
    try {
      return ((await batch.objects) as Live<T>[]).filter(({ metadata }) => metadata.labels?.[label] === value);
    } finally {
      if (--family.callers === 0) families.delete(key);
    }
  };
}
