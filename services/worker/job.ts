import type { Logger } from 'pino';
import type { Cluster } from '../../shared/contract/cluster.ts';
import type { Config } from '../../shared/contract/config/index.ts';
import type { ReconcileKind } from '../../shared/contract/jobs.ts';
import type { Outcome } from '../../shared/domain/outcome.ts';
import type { Children, Perform } from '../../shared/kube/children.ts';
import type { KubeClient } from '../../shared/kube/client.ts';
import type { Remote } from './remote.ts';

export interface JobContext<C extends Cluster = Cluster> {
  /** The manifest as the API server had it when the job started. */
  cluster: C;
  config: Config;
  /** Where configuration that names an object without a namespace looks for it. */
  operatorNamespace: string;
  /** A single undefined one stands for all. */
  watchedNamespaces: (string | undefined)[];
  now: Date;
  /**
   * The job has most likely made nothing for this cluster yet, so it may create without looking. An object that does
   * exist makes that a conflict, after which the job runs again with this unset.
   */
  isNew?: boolean;
  /** Read freely. Write through `children`, or else inside `perform`. */
  kube: KubeClient;
  children: Children;
  /** Every side effect goes through here, which is how history lists it and how `pgherd plan` skips it. */
  perform: Perform;
  /** Set by `pgherd plan`: nothing is written, so later steps cannot read what earlier ones would have made. */
  dryRun: boolean;
  /** Set by `pgherd plan` too. */
  remote?: Remote;
  log: Logger;
}

/**
 * Converges one part of one cluster: observe, plan with pure functions, perform. A job is level-triggered, may run
 * twice at once after a lost lock, and never sleeps on a pod: it returns `waiting`.
 *
 * A thrown error is retried with backoff, a thrown conflict at once, and a thrown `Stalled` becomes the outcome.
 * The messages of all of them are shown to people.
 */
export interface Job {
  run(context: JobContext): Promise<Outcome>;
  /** All jobs that an outcome may `wake`. After an interrupted run all are woken, since its outcome is lost. */
  wakes?: readonly ReconcileKind[];
}
