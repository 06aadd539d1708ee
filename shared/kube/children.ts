import { type Effect, markAction } from '../contract/jobs.ts';
import type { Desired, KubeObject, Live } from '../contract/objects.ts';
import { type ApplyOptions, foreignOwner, type Owner, planApply } from '../domain/apply-plan.ts';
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
    const plan = planApply(desired, taken, this.#owner, { ...options, takingOver: managedFields !== undefined });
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
