import type { KubeConfig } from '@kubernetes/client-node';
import type { KubeObject, Live } from '../../../shared/contract/objects.ts';
import { KubeClient, type Selection } from '../../../shared/kube/client.ts';
import { unless } from '../../../shared/kube/errors.ts';
import { type ObjectKey, pathOf, type Resource } from '../../../shared/kube/resources.ts';

interface Bulk {
  /** One list covers all namespaces, in place of one for each. */
  everywhere: boolean;
  /** Labels whose values tell clusters apart. Most objects carry the first. */
  labels: [string, ...string[]];
}

interface Index {
  byName: Map<string, Live>;
  byLabel: Map<string | undefined, Live[]>;
}

/** A client that refuses to write, and asks for nothing twice. */
export class Snapshot extends KubeClient {
  readonly #answers = new Map<string, Promise<unknown>>();
  #bulk: Bulk | undefined;

  constructor(kubeConfig: KubeConfig) {
    super(kubeConfig, { userAgent: 'pgherd-cli', readOnly: true });
  }

  /** From now on, one list of a kind's labelled objects stands in for a request per object. */
  readInBulk(bulk: Bulk): void {
    this.#bulk = bulk;
  }

  /** Makes `get` answer with an object that is not stored yet. */
  assume(resource: Resource, object: Live): void {
    this.#answers.set(pathOf(resource, object.metadata), Promise.resolve(object));
  }

  override get<T extends KubeObject>(resource: Resource<T>, key: ObjectKey): Promise<Live<T> | undefined> {
    return this.#once(pathOf(resource, key), async () => {
      const index = key.namespace ? await this.#index(resource, key.namespace, this.#bulk?.labels[0]) : undefined;
      return (index?.byName.get(`${key.namespace}/${key.name}`) as Live<T> | undefined) ?? super.get(resource, key);
    });
  }

  override list<T extends KubeObject>(resource: Resource<T>, selection: Selection = {}): Promise<Live<T>[]> {
    return this.#once(JSON.stringify([pathOf(resource), selection]), async () => {
      const wanted = typeof selection.labels === 'object' && !selection.fields ? selection.labels : {};
      const label = this.#bulk?.labels.find((key) => key in wanted);
      const index = await this.#index(resource, selection.namespace, label);
      if (!index || !label) return super.list(resource, selection);
      return ((index.byLabel.get(wanted[label]) ?? []) as Live<T>[]).filter(
        ({ metadata }) =>
          metadata.namespace === (selection.namespace ?? metadata.namespace) &&
          Object.entries(wanted).every(([key, value]) => metadata.labels?.[key] === value),
      );
    });
  }

  /** An index that covers the namespace, or all of them. Undefined if the caller may not list the kind there. */
  async #index(resource: Resource, namespace: string | undefined, label: string | undefined) {
    if (!label) return undefined;
    const scope = this.#bulk?.everywhere ? undefined : namespace;
    return this.#once(JSON.stringify([pathOf(resource, { namespace: scope }), label]), async () => {
      const objects = await unless([403, 404], super.list(resource, { namespace: scope, labels: label }));
      return objects && indexOf(objects, label);
    });
  }

  #once<T>(key: string, ask: () => Promise<T>): Promise<T> {
    return this.#answers.getOrInsertComputed(key, ask) as Promise<T>;
  }
}

function indexOf(objects: Live[], label: string): Index {
  const index: Index = { byName: new Map(), byLabel: new Map() };
  for (const object of objects) {
    const { namespace, name, labels } = object.metadata;
    index.byName.set(`${namespace}/${name}`, object);
    index.byLabel.getOrInsert(labels?.[label], []).push(object);
  }
  return index;
}
