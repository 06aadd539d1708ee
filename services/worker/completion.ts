import type { EventOf } from '../../shared/contract/events.ts';
import type { Report } from '../../shared/contract/jobs.ts';
import type { Live, Unparsed } from '../../shared/contract/objects.ts';
import { digest } from '../../shared/domain/digest.ts';
import { inputsDigest } from '../../shared/domain/manifest-digests.ts';
import type { Delivery } from '../../shared/queue/consumer.ts';
import { backoffMs } from '../../shared/runtime/retry.ts';
import type { Ending, Execution } from './execute.ts';
import { jobs } from './jobs/index.ts';

const maxEffects = 50;
const maxDetail = 300;
const firstRetryMs = 250;
/** Short enough that service is back within 20 s of a fault's end. */
const maxRetryMs = 12_000;

interface Run extends Execution {
  ending: Ending;
  delivery: Delivery;
  /** Undefined if it is gone, or could not be read. */
  manifest: Live<Unparsed> | undefined;
  previous: Report | undefined;
  durationMs: number;
}

export function completionOf(run: Run): EventOf<'JobCompleted'> {
  const { ending, effects, delivery, previous } = run;
  const { kind, cluster, cause, priority } = delivery.ticket;
  const report = reportOf(run);
  const mayWake = kind === 'status' || kind === 'deletion' ? [] : (jobs[kind].wakes ?? []);
  return {
    type: 'JobCompleted',
    cluster,
    job: kind,
    cause,
    priority,
    waitedMs: delivery.waitedMs,
    durationMs: run.durationMs,
    state: ending.state,
    report: digest(report) === digest(previous) ? undefined : report,
    effects: effects.slice(0, maxEffects).map((effect) => ({ ...effect, detail: effect.detail?.slice(0, maxDetail) })),
    effectCount: effects.length,
    wake: [...(run.interrupted || delivery.interrupted ? mayWake : (ending.wake ?? []))],
  };
}

function reportOf({ ending, delivery: { ticket }, manifest, previous }: Run): Report | undefined {
  const { state, reason, message, serving, warnings, details = previous?.details } = ending;
  // Without the manifest there is no generation to speak of. A failure to read it is logged and retried.
  if (manifest?.metadata.uid !== ticket.cluster.uid) return previous;
  // These two have no condition of their own, so only trouble and its end are news.
  if ((ticket.kind === 'status' || ticket.kind === 'deletion') && state === 'done') {
    return previous && { ...previous, state, reason, message };
  }
  const generation = manifest.metadata.generation ?? 0;
  return {
    state,
    reason,
    message,
    serving,
    warnings,
    details,
    generation,
    inputs: inputsDigest(ticket.kind, manifest.spec),
  };
}

/** Periodic checks and retries that change nothing would crowd everything else out of the history. */
export function isWorthLogging({ job, cause, report, effectCount, wake }: EventOf<'JobCompleted'>): boolean {
  return report !== undefined || effectCount > 0 || wake.length > 0 || (cause !== 'timer' && job !== 'status');
}

/** When the job's timer should fire, if at all. */
export function nextRun({ state, recheck }: Ending, attempt: number): { delayMs: number; attempt: number } | undefined {
  if (recheck instanceof Date) return { delayMs: recheck.getTime() - Date.now(), attempt: 0 };
  if (recheck === 'never' || state === 'done') return undefined;
  return { delayMs: backoffMs(attempt, firstRetryMs, maxRetryMs), attempt: attempt + 1 };
}
