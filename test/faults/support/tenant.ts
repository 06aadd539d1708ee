import { resources } from '../../../shared/kube/resources.ts';
import { eventually } from '../../support/eventually.ts';
import { TestCluster } from '../../support/test-cluster.ts';
import type { Stack } from './stack.ts';

export const inheritedKey = 'example.com/inherited';

type Kind = TestCluster['kind'];

/** One manifest, and what its owner has asked for so far. The observer compares the servers with this. */
export class Tenant {
  readonly stack: Stack;
  readonly kind: Kind;
  readonly name: string;
  spec;
  annotations: Record<string, string> = {};
  /** Undefined while there is no manifest. */
  cluster: TestCluster | undefined;
  /** Every user that the manifest has ever declared. */
  readonly known = new Set<string>();
  /** Users whose Secret cannot be expected to work until the next rest, such as one that was removed and added. */
  readonly excused = new Set<string>();
  /** For each user whose rotation was requested, the password that has to go. */
  readonly outdated = new Map<string, string>();

  constructor(stack: Stack, kind: Kind, name: string, spec: object) {
    this.stack = stack;
    this.kind = kind;
    this.name = name;
    this.spec = spec;
    stack.tenants.push(this);
  }

  /** Role names are shared by all tenants of the server. */
  role(suffix: string) {
    return `${this.name}_${suffix}`;
  }

  get users(): string[] {
    return this.cluster ? Object.keys(this.spec.users ?? {}) : [];
  }

  get key() {
    return { namespace: this.stack.namespace, name: this.name };
  }

  secretName(user: string) {
    return new TestCluster(this.stack.kube, this.kind, { ...this.key, uid: '', resourceVersion: '' }).secretName(user);
  }

  async create() {
    const { kube } = this.stack;
    const manifest = { metadata: { ...this.key, annotations: this.annotations }, spec: this.spec };
    const resource = resources[this.kind];
    const { metadata } = await insist(
      async () => (await kube.get(resource, this.key)) ?? kube.create(resource, manifest),
    );
    this.cluster = new TestCluster(kube, this.kind, metadata);
    for (const user of this.users) this.known.add(user);
    return this;
  }

  /** A merge patch of the spec. */
  async edit(spec: object) {
    await this.#patch({ spec });
  }

  async annotate(annotations: Record<string, string | null>) {
    await this.#patch({ metadata: { annotations } });
  }

  /** Returns at once. With `force` it takes the finalizer off, as people do while the operator is down. */
  async delete({ force = false } = {}) {
    const { cluster, stack } = this;
    this.cluster = undefined;
    if (!cluster) return;
    await insist(() => cluster.delete({ wait: false }));
    if (!force) return;
    await insist(async () => {
      if (await stack.kube.get(cluster.resource, cluster)) await cluster.patch({ metadata: { finalizers: null } });
    });
  }

  async #patch(patch: object) {
    const { spec, metadata } = await insist(() => this.stack.kube.patch(resources[this.kind], this.key, patch));
    this.spec = spec;
    this.annotations = metadata.annotations ?? {};
    for (const user of this.users) this.known.add(user);
  }
}

/** An edit counts once the API server has accepted it, and the API server may be restarting. */
export const insist = <T>(call: () => Promise<T>) => eventually(call, { interval: 250 });

/** `dated` gets a new login at each rotation and `fixed` a new password. */
export function externalTenant(stack: Stack, name: string, spec: object = {}) {
  const { port } = stack.networks.postgres;
  return new Tenant(stack, 'ExternalPostgres', name, {
    server: { host: '127.0.0.1', port, sslMode: 'disable', adminSecret: 'admin' },
    users: { [`${name}_dated`]: [], [`${name}_fixed`]: [] },
    userOptions: { [`${name}_dated`]: { rotation: { mode: 'dated', overlap: '0s' } } },
    ...spec,
  });
}

/** No pods run here, so it has Kubernetes objects only. */
export function managedTenant(stack: Stack, name: string, spec: object = {}) {
  return new Tenant(stack, 'postgresql', name, {
    teamId: 'acid',
    numberOfInstances: 0,
    volume: { size: '1Gi' },
    postgresql: { version: '17' },
    users: { [`${name}_fixed`]: [] },
    ...spec,
  });
}
