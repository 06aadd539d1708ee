import type { ReconcileKind } from '../contract/jobs.ts';
import type { StatusDetails } from '../contract/status-details.ts';

interface Extras {
  /** Merged into the manifest's status. Left out, the details of the job's previous run stand. */
  details?: StatusDetails;
  /** Shown in the status and as Kubernetes Events, without holding up Ready. */
  warnings?: string[];
  /**
   * When to run again. Without it, a job that is done runs on the next event only, and any other is retried with
   * backoff. `never` is for a state that only an event can change, such as a mistake in the manifest.
   */
  recheck?: Date | 'never';
  /** Jobs that have work because of this run. The job's `wakes` must list them. */
  wake?: readonly ReconcileKind[];
  /** Not done, but applications are served, so the cluster counts as Ready. */
  serving?: boolean;
}

/** How a job ends. The reason is one CamelCase word; the message names the cause and, if it can, the fix. */
export interface Outcome extends Extras {
  state: 'done' | 'waiting' | 'stalled';
  reason: string;
  message: string;
}

export function done(extras: Extras & { reason?: string; message?: string } = {}): Outcome {
  return { state: 'done', reason: 'Reconciled', message: '', ...extras };
}

/** Time will resolve it. */
export function waiting(reason: string, message: string, extras: Extras = {}): Outcome {
  return { state: 'waiting', reason, message, ...extras };
}

/** A person has to act. */
export function stalled(reason: string, message: string, extras: Extras = {}): Outcome {
  return { state: 'stalled', reason, message, ...extras };
}

/** Ends a job as stalled from deep inside it. */
export class Stalled extends Error {
  readonly reason: string;

  constructor(reason: string, message: string) {
    super(message);
    this.reason = reason;
  }
}
