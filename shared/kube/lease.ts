import type { Logger } from 'pino';
import type { Lease, Live } from '../contract/objects.ts';
import { messageOf, pause } from '../runtime/retry.ts';
import type { KubeClient } from './client.ts';
import { isConflict } from './errors.ts';
import { type ObjectKey, resources } from './resources.ts';

const leaseSeconds = 10;
/** A holder that cannot renew gives up this long after its last renewal, before anyone else may take over. */
const renewDeadlineMs = 8000;
const renewEveryMs = 2000;
const standbyPollMs = 500;

/** Kubernetes' MicroTime wants six decimals. */
const microTime = () => new Date().toISOString().replace('Z', '000Z');

/** Leader election. Expiry is timed on the observer's own clock, so clock skew between nodes does not matter. */
export class Election {
  readonly #kube: KubeClient;
  readonly #key: ObjectKey;
  readonly #identity: string;
  readonly #log: Logger;
  #seen = { version: '', at: 0 };
  role: 'unknown' | 'standby' | 'leader' = 'unknown';

  constructor(kube: KubeClient, key: ObjectKey, identity: string, log: Logger) {
    this.#kube = kube;
    this.#key = key;
    this.#identity = identity;
    this.#log = log;
  }

  /** Runs `lead` during each term. Its signal aborts when the term ends, and the Lease is released after it returns. */
  async run(lead: (term: AbortSignal) => Promise<void>, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const lease = await this.#tryToHold();
      if (lease) await this.#serve(lease, lead, signal);
      else await pause(standbyPollMs, signal);
    }
  }

  async #serve(first: Live<Lease>, lead: (term: AbortSignal) => Promise<void>, signal: AbortSignal): Promise<void> {
    this.role = 'leader';
    this.#log.info({ identity: this.#identity }, 'leading');
    const lost = new AbortController();
    const term = AbortSignal.any([signal, lost.signal]);
    const deadline = setTimeout(() => lost.abort(), renewDeadlineMs);
    const leading = lead(term).finally(() => lost.abort());
    let lease = first;
    for (await pause(renewEveryMs, term); !term.aborted; await pause(renewEveryMs, term)) {
      const renewed = await this.#tryToHold();
      if (renewed) {
        lease = renewed;
        deadline.refresh();
      } else if (this.role !== 'leader') lost.abort();
    }
    clearTimeout(deadline);
    await leading;
    this.role = 'unknown';
    this.#log.info('no longer leading');
    // If this fails, the standby waits for the Lease to expire.
    const released = { ...lease, spec: { ...lease.spec, holderIdentity: '' } };
    if (signal.aborted) await this.#kube.replace(resources.Lease, released).catch(() => {});
  }

  /** Takes or renews the Lease if that is allowed. */
  async #tryToHold(): Promise<Live<Lease> | undefined> {
    try {
      const lease = await this.#kube.get(resources.Lease, this.#key);
      const spec = { holderIdentity: this.#identity, leaseDurationSeconds: leaseSeconds, renewTime: microTime() };
      if (!lease) return await this.#kube.create(resources.Lease, { metadata: this.#key, spec });
      if (this.#isAvailable(lease)) return await this.#kube.replace(resources.Lease, { ...lease, spec });
      this.role = 'standby';
    } catch (error) {
      if (!isConflict(error)) this.#log.warn({ error: messageOf(error) }, 'cannot read or write the Lease');
    }
    return undefined;
  }

  #isAvailable({ metadata, spec }: Live<Lease>): boolean {
    if (!spec?.holderIdentity || spec.holderIdentity === this.#identity) return true;
    if (metadata.resourceVersion !== this.#seen.version)
      this.#seen = { version: metadata.resourceVersion, at: performance.now() };
    return performance.now() - this.#seen.at > (spec.leaseDurationSeconds ?? leaseSeconds) * 1000;
  }
}
