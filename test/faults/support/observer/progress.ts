import { resources } from '../../../../shared/kube/resources.ts';
import type { Stack } from '../stack.ts';
import type { Tenant } from '../tenant.ts';
import { unfinishedConditions } from './effects.ts';

const saysDone = (tenant: Tenant, manifest) =>
  tenant.cluster ? manifest && unfinishedConditions(manifest).length === 0 : !manifest;

/**
 * Asks the manifests whether their work is done, which the whole comparison needs in order to pass. Polling with that
 * comparison would take from the API server and the proxies the very time that the awaited jobs need.
 */
export class Progress {
  readonly #stack: Stack;
  /** It was not done at the last look, so one small request is likely to settle the next. */
  #behind: Tenant | undefined;

  constructor(stack: Stack) {
    this.#stack = stack;
  }

  async allSayDone(tenants: Tenant[]): Promise<boolean> {
    const { kube, namespace } = this.#stack;
    const behind = tenants.find((tenant) => tenant === this.#behind);
    if (behind && !saysDone(behind, await kube.get(resources[behind.kind], behind.key))) return false;

    for (const kind of new Set(tenants.map((tenant) => tenant.kind))) {
      const manifests = await kube.list(resources[kind], { namespace });
      const manifestOf = ({ name }: Tenant) => manifests.find(({ metadata }) => metadata.name === name);
      this.#behind = tenants.findLast((tenant) => tenant.kind === kind && !saysDone(tenant, manifestOf(tenant)));
      if (this.#behind) return false;
    }
    return true;
  }
}
