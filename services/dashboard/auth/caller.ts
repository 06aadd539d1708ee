import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { type ClusterKind, clusterKindSchema } from '../../../shared/contract/cluster.ts';
import type { KubeClient } from '../../../shared/kube/client.ts';
import { resources } from '../../../shared/kube/resources.ts';
import type { Access } from '../../../shared/kube/reviews.ts';
import { HttpError } from '../http-error.ts';

/** How long Kubernetes' answers about a token and its rights to read stand. */
export const reviewTtlMs = 30_000;

export interface Scope {
  kind: ClusterKind;
  /** All namespaces if left out. */
  namespace?: string;
  name?: string;
}

const scopeKey = ({ kind, namespace }: Scope) => `${kind}/${namespace}`;

/** A person or program that Kubernetes knows, and what RBAC lets it do with manifests. */
export class Caller {
  readonly name: string;
  /** Acts with the caller's own token, so admission rules and the audit log see the caller. */
  readonly kube: KubeClient;
  readonly #review: (access: Access) => Promise<boolean>;
  readonly #answers = new LRUCache<string, Promise<boolean>>({
    ttl: reviewTtlMs,
    maxSize: 50_000,
    sizeCalculation: () => 1,
  });
  readonly #inTurn = pLimit(16);

  constructor(name: string, kube: KubeClient, review: (access: Access) => Promise<boolean>) {
    this.name = name;
    this.kube = kube;
    this.#review = review;
  }

  may(verb: Access['verb'], { kind, namespace, name }: Scope): Promise<boolean> {
    const key = JSON.stringify([verb, kind, namespace, name]);
    const known = this.#answers.get(key);
    if (known) return known;
    const answer = this.#inTurn(() => this.#review({ verb, resource: resources[kind], namespace, name }));
    this.#answers.set(key, answer);
    answer.catch(() => this.#answers.delete(key));
    return answer;
  }

  async mayEverywhere(verb: Access['verb']): Promise<boolean> {
    const answers = await Promise.all(clusterKindSchema.options.map((kind) => this.may(verb, { kind })));
    return answers.every(Boolean);
  }

  async demandEverywhere(verb: Access['verb']): Promise<void> {
    if (await this.mayEverywhere(verb)) return;
    throw new HttpError(403, `${this.name} may not ${verb} postgresqls and externalpostgreses in all namespaces`);
  }

  /** Refuses a caller who may read neither kind there, so that a lack of rights never passes for an empty answer. */
  async demandReading({ kind, namespace, name }: Partial<Scope>): Promise<ClusterKind[]> {
    const verb = name ? 'get' : 'list';
    const kinds = kind ? [kind] : clusterKindSchema.options;
    const answers = await Promise.all(kinds.map((kind) => this.may(verb, { kind, namespace, name })));
    const readable = kinds.filter((_, index) => answers[index]);
    if (readable.length > 0) return readable;
    throw new HttpError(403, `${this.name} may not ${verb} clusters in the namespace ${namespace}`);
  }

  /** A test of whether the caller may list a kind in a namespace. It knows the scopes given, and refuses others. */
  async visibility(scopes: Iterable<Scope>): Promise<(scope: Scope) => boolean> {
    if (await this.mayEverywhere('list')) return () => true;
    const distinct = new Map([...scopes].map((scope) => [scopeKey(scope), scope]));
    const allowed = new Set<string>();
    const ask = async ([key, { kind, namespace }]: [string, Scope]) => {
      if ((await this.may('list', { kind })) || (await this.may('list', { kind, namespace }))) allowed.add(key);
    };
    await Promise.all([...distinct].map(ask));
    return (scope) => allowed.has(scopeKey(scope));
  }
}
