import { expect } from 'vitest';
import type { Live, Secret } from '../../shared/contract/objects.ts';
import type { Condition } from '../../shared/contract/status.ts';
import type { KubeClient } from '../../shared/kube/client.ts';
import { resources } from '../../shared/kube/resources.ts';
import { eventually } from './eventually.ts';
import type { Login } from './postgres.ts';

export function decodeSecret(secret: Secret | undefined): Record<string, string> {
  const entries = Object.entries(secret?.data ?? {});
  return Object.fromEntries(entries.map(([key, value]) => [key, Buffer.from(value, 'base64').toString()]));
}

/** One manifest, handled as its owner would with kubectl. */
export class TestCluster {
  readonly #kube: KubeClient;
  readonly kind: 'postgresql' | 'ExternalPostgres';
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;

  constructor(kube: KubeClient, kind: TestCluster['kind'], { namespace, name, uid }: Live['metadata']) {
    this.#kube = kube;
    this.kind = kind;
    this.namespace = namespace;
    this.name = name;
    this.uid = uid;
  }

  get resource() {
    return resources[this.kind];
  }

  async get() {
    const manifest = await this.#kube.get(this.resource, this);
    if (!manifest) throw new Error(`${this.kind} ${this.namespace}/${this.name} does not exist`);
    return manifest;
  }

  /** A merge patch of the whole manifest: null removes a key. */
  patch(patch: object) {
    return this.#kube.patch(this.resource, this, patch);
  }

  /** Merge-patches the spec and waits for Ready. */
  async edit(spec: object) {
    await this.patch({ spec });
    return this.ready();
  }

  annotate(annotations: Record<string, string | null>) {
    return this.patch({ metadata: { annotations } });
  }

  /** Waits for Ready at the present generation, and returns the manifest. */
  async ready() {
    await this.condition('Ready', { status: 'True' });
    return this.get();
  }

  /** Waits until the present generation has been judged and the condition matches. Asymmetric matchers work. */
  condition(type: string, expected: Partial<Condition> = {}, patience?: Parameters<typeof eventually>[1]) {
    return eventually(async () => {
      const { metadata, status = {} } = await this.get();
      const { conditions } = status as { conditions?: Condition[] };
      const condition = conditions?.find((candidate) => candidate.type === type);
      const generation = type === 'Ready' ? { observedGeneration: metadata.generation } : {};
      const context = `${type} of ${this.name}, whose status is ${JSON.stringify(status, null, 2)}`;
      expect(condition, context).toMatchObject({ type, ...generation, ...expected });
      return condition as Condition;
    }, patience);
  }

  /** Under the default name template. */
  secretName(user: string) {
    const [group] = this.resource.apiVersion.split('/');
    return `${user.replaceAll('_', '-')}.${this.name}.credentials.${this.kind.toLowerCase()}.${group}`;
  }

  /** Undefined if there is none. */
  secret(user: string, namespace = this.namespace) {
    return this.#kube.get(resources.Secret, { namespace, name: this.secretName(user) });
  }

  /** The decoded keys of a user's Secret, once it exists. */
  credential(user: string, namespace = this.namespace) {
    return eventually(async () => {
      const secret = await this.secret(user, namespace);
      expect(secret, `Secret ${namespace}/${this.secretName(user)}`).toBeDefined();
      return decodeSecret(secret) as Login & Record<string, string>;
    });
  }

  /** Deletes the manifest and, unless told otherwise, waits until its finalizer is released. */
  async delete({ wait = true } = {}) {
    await this.#kube.delete(this.resource, this);
    if (wait) await eventually(async () => (await this.#kube.get(this.resource, this))?.metadata.uid !== this.uid);
  }
}
