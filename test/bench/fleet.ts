import pLimit from 'p-limit';
import { resources } from '../../shared/kube/resources.ts';
import { annotated, Judge } from './judge.ts';
import { timed } from './stack.ts';

export const range = (count) => Array.from({ length: count }, (_, index) => index);
export function inParallel(items, action) {
  const limit = pLimit(16);
  return Promise.all(items.map((item) => limit(() => action(item))));
}
export const usersNamed = (names) => Object.fromEntries(names.map((name) => [name, []]));

const users = ['app', 'reports', 'billing', 'search', 'audit'];
export const childKinds = ['Secret', 'Service', 'StatefulSet', 'PodDisruptionBudget'];

export const childrenOf = (name) => [
  ...['postgres', 'standby', ...users].map((user) => `Secret/${user}.${name}.credentials.postgresql.acid.zalan.do`),
  `Service/${name}`,
  `Service/${name}-repl`,
  `StatefulSet/${name}`,
  `PodDisruptionBudget/postgres-${name}-pdb`,
  `PodDisruptionBudget/postgres-${name}-critical-op-pdb`,
];

export const manifest = (namespace, name, spec = {}) => ({
  apiVersion: 'acid.zalan.do/v1',
  kind: 'postgresql',
  metadata: { namespace, name },
  spec: {
    teamId: 'acid',
    numberOfInstances: 0,
    volume: { size: '1Gi' },
    postgresql: { version: '17' },
    users: usersNamed(users),
    ...spec,
  },
});

/** Zero-instance clusters of five users each, and what a platform team does to them. */
export class Fleet {
  #edits = 0;

  static async of(stack, size) {
    return new Fleet(
      stack,
      await Judge.watching(stack, childKinds),
      range(size).map((index) => `db-${index}`),
    );
  }

  constructor(stack, judge, names) {
    Object.assign(this, { stack, judge, names, children: names.flatMap(childrenOf) });
  }

  patch(name, patch) {
    return this.stack.kube.patch(resources.postgresql, { namespace: this.stack.namespace, name }, patch);
  }

  async create() {
    const { kube, namespace } = this.stack;
    await inParallel(this.names, (name) => kube.create(resources.postgresql, manifest(namespace, name)));
    await this.judge.until(this.children);
  }

  async annotateAll(environment) {
    await inParallel(this.names, (name) => this.patch(name, { metadata: { annotations: { environment } } }));
    await this.judge.until(this.children, annotated('environment', environment));
  }

  /** Seconds from one cluster's edit until its Service shows it. */
  editOne(name) {
    const edit = String(++this.#edits);
    return timed(async () => {
      await this.patch(name, { spec: { serviceAnnotations: { edit } } });
      await this.judge.until([`Service/${name}`], annotated('edit', edit));
    });
  }

  /** Clusters from all over the fleet, in no order that an operator would share. */
  scattered(count) {
    return range(Math.min(count, this.names.length)).map(
      (index) => this.names[(index * 7919 + 13) % this.names.length],
    );
  }
}
