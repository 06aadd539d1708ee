import { type Effect, markAction } from '../contract/jobs.ts';
import type { Desired, KubeObject, Live } from '../contract/objects.ts';
import {
  type ApplyOptions,
  type ApplyPlan,
  foreignOwner,
  type Owner,
  overriddenPaths,
  planApply,
} from '../domain/apply-plan.ts';
import { takeOverFields } from '../domain/field-ownership.ts';
import { Stalled } from '../domain/outcome.ts';
import type { KubeClient } from './client.ts';
import type { Resource } from './resources.ts';

/** Runs `action` and records its effects once it has succeeded. A dry run records them, and returns undefined. */
export type Perform = <T>(effects: Effect | readonly Effect[], action: () => Promise<T>) => Promise<T | undefined>;

type EffectNotes = Partial<Pick<Effect, 'action' | 'detail' | 'event' | 'disruptive'>>;

/** The one way in which jobs create, update and delete the objects of a cluster. */
export class Children {
  readonly #kube: KubeClient;
  readonly #owner: Owner;
  readonly #perform: Perform;
  /** Sentences about the objects in which the API server stores other values than pgherd applies. */
  readonly overridden: string[] = [];

  constructor(kube: KubeClient, owner: Owner, perform: Perform) {
    this.#kube = kube;
    this.#owner = owner;
    this.#perform = perform;
  }

  /**
   * Makes `live` (undefined if absent) into `desired`, writing only if they differ, and returns the object as it is
   * now. Throws a conflict if the object has changed since it was read, and `Stalled` if someone else controls it.
   */
  async apply<T extends KubeObject>(
    resource: Resource<T>,
    desired: Desired<T>,
    live: Live<T> | undefined,
    options: ApplyOptions & { effect?: EffectNotes } = {},
  ): Promise<Live<T> | undefined> {
    const managedFields = live && !foreignOwner(live, this.#owner) ? takeOverFields(live) : undefined;
    const taken = live && managedFields ? { ...live, metadata: { ...live.metadata, managedFields } } : live;
    let plan = planApply(desired, taken, this.#owner, { ...options, takingOver: managedFields !== undefined });
    if (plan.action === 'none' && live) plan = await this.#planAfterOverride(resource, desired, live, options);
    if (plan.action === 'none') return live;
    const name = this.#nameOf(desired);
    if (plan.action === 'refuse') {
      throw new Stalled('ForeignOwner', `${resource.kind} ${name} is controlled by ${plan.owner}, so it is left alone`);
    }
    const action = plan.action === 'update' && plan.paths.length === 0 ? markAction : plan.action;
    const effect = { action, kind: resource.kind, name, detail: plan.paths.join(', ') || undefined };
    const written = await this.#perform({ ...effect, ...options.effect }, async () => {
      if (!live || !managedFields) return this.#kube.apply(resource, plan.object);
      const { resourceVersion } = live.metadata;
      const patched = await this.#kube.patch(resource, live.metadata, { metadata: { resourceVersion, managedFields } });
      const replanned = planApply(desired, patched, this.#owner, { ...options, takingOver: true });
      return 'object' in replanned ? this.#kube.apply(resource, replanned.object) : patched;
    });
    if (written) this.#noteOverride(resource, desired, written);
    return written ?? live;
  }

  /** Reads the object, then applies. */
  async sync<T extends KubeObject>(resource: Resource<T>, desired: Desired<T>, options?: ApplyOptions) {
    return this.apply(resource, desired, await this.#kube.get(resource, desired.metadata), options);
  }

  /** Deletes the object, unless it is absent, already going, or controlled by someone else. */
  async remove(
    resource: Resource,
    live: Live | undefined,
    options: { propagationPolicy?: 'Background' | 'Orphan'; effect?: EffectNotes } = {},
  ): Promise<void> {
    if (!live || live.metadata.deletionTimestamp || foreignOwner(live, this.#owner)) return;
    const effect = { action: 'delete', kind: resource.kind, name: this.#nameOf(live), ...options.effect };
    await this.#perform(effect, () => this.#kube.delete(resource, live.metadata, options));
  }

  /** Values that a webhook has overridden are applied again only once a trial shows that they would stay. */
  async #planAfterOverride<T extends KubeObject>(
    resource: Resource<T>,
    desired: Desired<T>,
    live: Live<T>,
    options: ApplyOptions,
  ): Promise<ApplyPlan<T>> {
    const overridden = overriddenPaths(desired, live);
    if (overridden.length === 0) return { action: 'none' };
    const plan = planApply(desired, live, this.#owner, { ...options, takingOver: true });
    if (!('object' in plan)) return plan;
    const trial = await this.#perform([], () => this.#kube.apply(resource, plan.object, { dryRun: true }));
    if (trial && overriddenPaths(desired, trial).length < overridden.length) return plan;
    this.#noteOverride(resource, desired, live);
    return { action: 'none' };
  }

  #noteOverride({ kind }: Resource, desired: Desired, stored: Live): void {
    const paths = overriddenPaths(desired, stored).slice(0, 5).join(', ');
    if (paths)
      this.overridden.push(`an admission webhook or policy overrides ${paths} of ${kind} ${this.#nameOf(desired)}`);
  }

  #nameOf({ metadata: { namespace, name } }: Desired): string {
    return namespace === this.#owner.namespace ? name : `${namespace}/${name}`;
  }
}

/**
 * Like `Promise.all`, but one failure does not abandon the others: all have ended before the first error is thrown.
 * A job must not end while writes of its own are under way.
 */
export async function allFinished<T extends readonly unknown[] | []>(tasks: T) {
  await Promise.allSettled(tasks);
  return Promise.all(tasks);
}
