import type { KubeConfig } from '@kubernetes/client-node';
import { fieldManager } from '../contract/markers.ts';
import type { KubeObject, Live } from '../contract/objects.ts';
import { unless } from './errors.ts';
import { type ObjectKey, pathOf, type Resource } from './resources.ts';
import { sharingLists } from './shared-lists.ts';
import { type Request, Transport, type TransportOptions } from './transport.ts';

export interface Selection {
  /** All namespaces if left out. */
  namespace?: string;
  labels?: Record<string, string> | string;
  fields?: string;
  metadataOnly?: boolean;
}

interface WriteOptions {
  subresource?: string;
  /** The server validates and answers but stores nothing. */
  dryRun?: boolean;
}

interface Page<T extends KubeObject> {
  items: Live<T>[];
  metadata: { resourceVersion: string; continue?: string };
}

const pageSize = 500;

export function metadataAccept(kind: 'PartialObjectMetadata' | 'PartialObjectMetadataList') {
  return { accept: `application/json;as=${kind};g=meta.k8s.io;v=v1` };
}

export function selectorsOf({ labels, fields }: Selection) {
  const pairs = typeof labels === 'object' ? Object.entries(labels).map((pair) => pair.join('=')) : [labels];
  return { labelSelector: pairs.join(',') || undefined, fieldSelector: fields };
}

export class KubeClient {
  readonly kubeConfig: KubeConfig;
  readonly transport: Transport;
  readonly #manager: string;
  readonly #list = sharingLists(async <T extends KubeObject>(resource: Resource<T>, selection: Selection) => {
    const items: Live<T>[] = [];
    for await (const page of this.pages(resource, selection)) items.push(...page.items);
    return items;
  });

  /** `manager` is the name under which the client's writes own fields. */
  constructor(kubeConfig: KubeConfig, options: TransportOptions & { manager?: string } = {}) {
    this.#manager = options.manager ?? fieldManager;
    this.kubeConfig = kubeConfig;
    this.transport = new Transport(kubeConfig, options);
  }

  async request<T>(request: Request): Promise<T> {
    return (await (await this.transport.send(request)).json()) as T;
  }

  get<T extends KubeObject>(resource: Resource<T>, key: ObjectKey): Promise<Live<T> | undefined> {
    return unless([404], this.request<Live<T>>({ method: 'GET', path: pathOf(resource, key) }));
  }

  async *pages<T extends KubeObject>(resource: Resource<T>, selection: Selection, signal?: AbortSignal) {
    let next: string | undefined;
    do {
      const page: Page<T> = await this.request<Page<T>>({
        method: 'GET',
        path: pathOf(resource, { namespace: selection.namespace }),
        query: { ...selectorsOf(selection), limit: pageSize, continue: next },
        headers: selection.metadataOnly ? metadataAccept('PartialObjectMetadataList') : undefined,
        signal,
      });
      // An empty list of metadata has null for its items.
      yield { ...page, items: page.items ?? [] };
      next = page.metadata.continue;
    } while (next);
  }

  list<T extends KubeObject>(resource: Resource<T>, selection: Selection = {}): Promise<Live<T>[]> {
    return this.#list(resource, selection);
  }

  create<T extends KubeObject>(resource: Resource<T>, object: T, options?: WriteOptions): Promise<Live<T>> {
    const path = pathOf(resource, { namespace: object.metadata?.namespace });
    return this.#write('POST', path, 'application/json', typed(resource, object), options);
  }

  /** Replaces the whole object, provided that its resourceVersion still holds. */
  replace<T extends KubeObject>(resource: Resource<T>, object: Live<T>, options?: WriteOptions): Promise<Live<T>> {
    return this.#write('PUT', pathOf(resource, object.metadata), 'application/json', typed(resource, object), options);
  }

  /** A forced server-side apply. Jobs reach it through `Children`, which decides whether to write at all. */
  apply<T extends KubeObject>(resource: Resource<T>, object: T & { metadata: ObjectKey }, options?: WriteOptions) {
    const path = pathOf(resource, object.metadata);
    return this.#write<Live<T>>('PATCH', path, 'application/apply-patch+yaml', typed(resource, object), options, true);
  }

  /** An array is sent as a JSON patch, an object as a merge patch. */
  patch<T extends KubeObject>(resource: Resource<T>, key: ObjectKey, patch: object, options?: WriteOptions) {
    const type = Array.isArray(patch) ? 'application/json-patch+json' : 'application/merge-patch+json';
    return this.#write<Live<T>>('PATCH', pathOf(resource, key), type, patch, options);
  }

  /** Deletes exactly this object, never a later one of the same name. One that is already gone is no error. */
  async delete(
    resource: Resource,
    { namespace, name, uid }: ObjectKey & { uid: string },
    options: {
      propagationPolicy?: 'Background' | 'Orphan';
      resourceVersion?: string;
      gracePeriodSeconds?: number;
    } = {},
  ): Promise<void> {
    const { propagationPolicy = 'Background', resourceVersion, gracePeriodSeconds } = options;
    const body = { propagationPolicy, gracePeriodSeconds, preconditions: { uid, resourceVersion } };
    await unless([404], this.request({ method: 'DELETE', path: pathOf(resource, { namespace, name }), body }));
  }

  close(): Promise<void> {
    return this.transport.close();
  }

  #write<T>(method: Request['method'], path: string, type: string, body: object, options?: WriteOptions, force?: true) {
    return this.request<T>({
      method,
      path: options?.subresource ? `${path}/${options.subresource}` : path,
      // By default the server parses each body a second time, for warnings that nobody here reads.
      query: {
        fieldManager: this.#manager,
        fieldValidation: 'Ignore',
        force,
        dryRun: options?.dryRun ? 'All' : undefined,
      },
      headers: { 'content-type': type },
      body,
    });
  }
}

function typed({ apiVersion, kind }: Resource, object: KubeObject): KubeObject {
  return { ...object, apiVersion, kind };
}
