import type { ClusterKind } from '../../../shared/contract/cluster.ts';
import { type Outcome, Stalled, waiting } from '../../../shared/domain/outcome.ts';
import { postgresPort } from '../../../shared/domain/services/names.ts';
import type { KubeClient } from '../../../shared/kube/client.ts';
import { forwardPort, type Tunnel } from '../../../shared/kube/port-forward.ts';
import { type Route, throughApiServer } from '../../../shared/patroni/client.ts';
import { listMembers } from '../../../shared/patroni/primary.ts';
import { ConnectError } from '../../../shared/postgres/connect.ts';
import { messageOf } from '../../../shared/runtime/retry.ts';
import type { JobContext } from '../../worker/job.ts';
import type { Remote } from '../../worker/remote.ts';

export interface Gap {
  what: 'SQL' | 'Patroni';
  why: string;
}

/** The reason of an outcome that says nothing about the cluster. */
export const notChecked = 'NotChecked';

const slowMs = 2000;
const maxSlowFailures = 8;

/** Stops trying a way that has only ever run into timeouts, which would otherwise cost seconds for each cluster. */
export class Patience {
  readonly #objectsOnly: boolean;
  #worked = false;
  #slowFailures = 0;

  constructor(objectsOnly: boolean) {
    this.#objectsOnly = objectsOnly;
  }

  get whyNotTry(): string | undefined {
    if (this.#objectsOnly) return '--objects-only was given';
    return !this.#worked && this.#slowFailures >= maxSlowFailures ? 'every attempt so far has timed out' : undefined;
  }

  note(worked: boolean, startedAt: number): void {
    if (worked) this.#worked = true;
    else if (performance.now() - startedAt > slowMs) this.#slowFailures++;
  }
}

export type Patiences = Record<ClusterKind | 'Patroni', Patience>;

/**
 * Reaches one cluster's pods through the API server, and keeps a list of what stayed out of reach. A pod's address is
 * never dialled: on the caller's network it may be a stranger's, who would be offered the superuser's password.
 */
export class Access implements Remote {
  readonly #route: Route;
  readonly #patroniPatience: Patience;
  readonly #sqlPatience: Patience;
  #tunnel: Promise<Tunnel> | undefined;
  #patroniAnswered = false;
  #patroniFailure: string | undefined;
  #sqlFailure: string | undefined;

  constructor(kube: KubeClient, kind: ClusterKind, patiences: Patiences) {
    this.#route = throughApiServer(kube);
    this.#patroniPatience = patiences.Patroni;
    this.#sqlPatience = patiences[kind];
  }

  get gaps(): Gap[] {
    const gaps: Gap[] = this.#sqlFailure ? [{ what: 'SQL', why: this.#sqlFailure }] : [];
    if (this.#patroniFailure && !this.#patroniAnswered) gaps.push({ what: 'Patroni', why: this.#patroniFailure });
    return gaps;
  }

  readonly patroni: Route = async (pod, call) => {
    const startedAt = performance.now();
    const refusal = this.#patroniPatience.whyNotTry;
    const answer = refusal
      ? { status: 503, text: refusal }
      : await this.#route(pod, call).catch((error) => ({ status: 504, text: messageOf(error) }));
    const answered = answer.status < 300;
    this.#patroniPatience.note(answered, startedAt);
    if (answered) this.#patroniAnswered = true;
    else this.#patroniFailure ??= refusal ?? `pods/proxy to ${pod.metadata.name} failed: ${answer.text.slice(0, 200)}`;
    return answer;
  };

  /** Goes by the role label, so that it needs no Patroni. A pod that has just lost the lead has the same catalogues. */
  async findPrimary({ kube, cluster, config }: JobContext) {
    const pods = await listMembers(kube, cluster, config);
    const pod = pods.find(({ metadata }) => metadata.labels?.[config.pod_role_label] === 'master');
    if (!pod) {
      const running = pods.some(({ status }) => status?.phase === 'Running');
      if (running) this.#sqlFailure ??= `no pod has the label ${config.pod_role_label}=master`;
      return undefined;
    }
    this.#tunnel ??= forwardPort(kube, pod.metadata, postgresPort);
    return { pod, host: '127.0.0.1', port: (await this.#tunnel).port };
  }

  async trySql(work: () => Promise<Outcome>): Promise<Outcome> {
    const startedAt = performance.now();
    this.#sqlFailure ??= this.#sqlPatience.whyNotTry;
    try {
      if (this.#sqlFailure) return waiting(notChecked, this.#sqlFailure);
      const outcome = await work();
      if (outcome.reason === 'NoPrimary')
        return waiting(outcome.reason, "roles, databases and the users' Secrets follow once a primary serves");
      this.#sqlPatience.note(true, startedAt);
      return outcome;
    } catch (error) {
      const tunnel = await this.#tunnel;
      // On its own clusters pgherd would set a refused password anew, which a dry run cannot.
      const shutOut = error instanceof ConnectError && (tunnel !== undefined || !error.wrongPassword);
      if (!(shutOut || (error instanceof Stalled && error.reason === 'ServerUnreachable'))) throw error;
      this.#sqlPatience.note(false, startedAt);
      this.#sqlFailure ??= tunnel ? `through pods/portforward: ${tunnel.failure ?? error.message}` : error.message;
      return waiting(notChecked, this.#sqlFailure);
    }
  }

  async close(): Promise<void> {
    (await this.#tunnel)?.close();
  }
}
