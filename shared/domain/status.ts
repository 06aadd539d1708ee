import { conditionTypes, type JobKind, type ReconcileKind, type Report, reconcileKinds } from '../contract/jobs.ts';
import { requests } from '../contract/markers.ts';
import type { ClusterStatus, Condition } from '../contract/status.ts';

type Verdict = Pick<Condition, 'status' | 'reason' | 'message'>;

export interface StatusInput {
  generation: number;
  previous: ClusterStatus;
  reports: Partial<Record<JobKind, Report>>;
  /** The digest of each kind's inputs in the manifest as it is now. */
  inputs: (kind: ReconcileKind) => string;
  wanted: readonly ReconcileKind[];
  /** Of the manifest itself. */
  warnings: readonly string[];
  /** Something that keeps the jobs from running at all. A `passing` one needs nobody to act. */
  hold?: { kind: 'invalid' | 'paused' | 'deleting'; reason: string; message: string; passing?: boolean };
  now: Date;
}

interface Part {
  type: string;
  /** Undefined until the job has run. */
  report: Pick<Report, 'state' | 'reason' | 'message' | 'serving'> | undefined;
  /** The report speaks of the manifest as it is now. */
  current: boolean;
}

const maxWarnings = 20;
const maxMessage = 2000;

/** The manifest's whole status, from the latest report of each job. */
export function nextStatus(input: StatusInput): ClusterStatus {
  const { generation, previous, reports, hold } = input;
  const parts = reconcileKinds.flatMap((kind) => partOf(kind, input) ?? []);
  const summary = summarise(parts, hold);
  const condition = (type: string, verdict: Verdict, current = true): Condition => {
    const before = previous.conditions?.find((candidate) => candidate.type === type);
    return {
      type,
      ...verdict,
      message: verdict.message.slice(0, maxMessage),
      observedGeneration: current ? generation : (before?.observedGeneration ?? 0),
      lastTransitionTime: before?.status === verdict.status ? before.lastTransitionTime : timestamp(input.now),
    };
  };
  const settled = hold !== undefined || parts.every(({ current }) => current);
  const kinds = reconcileKinds.filter((kind) => parts.some(({ type }) => type === conditionTypes[kind]));
  const warnings = [...new Set([...input.warnings, ...kinds.flatMap((kind) => reports[kind]?.warnings ?? [])])];
  // Redis may have lost a report; the details that it gave stand until its job has run again.
  const earlier = kinds.some((kind) => !reports[kind]) ? previous : {};
  return {
    ...earlier,
    ...Object.assign({}, ...kinds.map((kind) => reports[kind]?.details)),
    PostgresClusterStatus: zalandoStatus(summary, previous, generation, hold),
    observedGeneration: settled ? generation : (previous.observedGeneration ?? -1),
    conditions: [
      ...Object.entries(summary).map(([type, verdict]) => condition(type, verdict)),
      ...parts.flatMap(({ type, report, current }) => (report ? [condition(type, verdictOf(report), current)] : [])),
    ],
    warnings: warnings.length > 0 ? abridged(warnings) : undefined,
  };
}

/** The job kinds that have not reported on the manifest as it is now. */
export function kindsBehind(input: StatusInput): ReconcileKind[] {
  return reconcileKinds.filter((kind) => partOf(kind, input)?.current === false);
}

/** What keeps the jobs from running, if anything does. */
export function holdOf(
  { paused, deleting, refusal }: { paused: boolean; deleting: boolean; refusal?: { reason: string; message: string } },
  { deletion }: StatusInput['reports'],
): StatusInput['hold'] {
  if (paused) {
    const message = `nothing is applied while the annotation ${requests.paused} is true`;
    return { kind: 'paused', reason: 'Paused', message };
  }
  if (deleting && deletion) return { ...deletion, kind: 'deleting', passing: deletion.state !== 'stalled' };
  return refusal && { ...refusal, kind: 'invalid' };
}

function partOf(kind: ReconcileKind, { reports, previous, inputs, wanted, generation }: StatusInput): Part | undefined {
  const type = conditionTypes[kind];
  const report = reports[kind];
  const shown = previous.conditions?.find((condition) => condition.type === type);
  if (report) {
    const current = report.inputs === inputs(kind);
    const cleanedUp = !wanted.includes(kind) && report.state === 'done' && (current || !shown);
    return cleanedUp ? undefined : { type, report, current };
  }
  if (!shown) return wanted.includes(kind) ? { type, report: undefined, current: false } : undefined;
  const state = shown.status === 'True' ? 'done' : 'waiting';
  return { type, report: { ...shown, state }, current: shown.observedGeneration === generation };
}

function verdictOf({ state, reason, message }: NonNullable<Part['report']>): Verdict {
  return { status: state === 'done' ? 'True' : 'False', reason, message };
}

type Summary = { Ready: Verdict; Reconciling?: Verdict; Stalled?: Verdict };

/** Ready, and the two conditions that Flux and kstatus expect only while they are true. */
function summarise(parts: Part[], hold: StatusInput['hold']): Summary {
  if (hold && hold.kind !== 'paused') {
    const { reason, message } = hold;
    const type = hold.passing ? 'Reconciling' : 'Stalled';
    return { Ready: { status: 'False', reason, message }, [type]: { status: 'True', reason, message } };
  }
  const severity = ['stalled', 'failed', 'waiting'];
  // These only pass on another job's trouble, which is the one to name.
  const depth = ({ reason }: { reason: string }) => ['NoPrimary', 'AwaitingRole'].indexOf(reason);
  const open = parts
    .flatMap(({ report, current }) => (current && report && report.state !== 'done' ? [report] : []))
    .toSorted((a, b) => severity.indexOf(a.state) - severity.indexOf(b.state) || depth(a) - depth(b));
  const behind = parts.filter(({ current }) => !current).map(({ type }) => type);
  const pending =
    behind.length > 0 ? (hold ?? { reason: 'Reconciling', message: `waiting for ${behind.join(', ')}` }) : undefined;
  const blocker = open.find(({ serving }) => !serving) ?? pending;
  const stalled = open.find(({ state }) => state === 'stalled');
  const progress = open.find(({ state }) => state !== 'stalled') ?? pending;
  const as = (status: Verdict['status'], { reason, message }: Omit<Verdict, 'status'>) => ({ status, reason, message });
  return {
    Ready: blocker ? as('False', blocker) : as('True', hold ?? { reason: 'Ready', message: '' }),
    ...(stalled && { Stalled: as('True', stalled) }),
    ...(!stalled && progress && { Reconciling: as('True', progress) }),
  };
}

function zalandoStatus(
  summary: Summary,
  previous: ClusterStatus,
  generation: number,
  hold: StatusInput['hold'],
): string {
  if (hold?.kind === 'invalid') return 'Invalid';
  if (!summary.Stalled && !summary.Reconciling) return 'Running';
  const word = previous.PostgresClusterStatus ?? 'Creating';
  const edited = generation !== previous.observedGeneration || word.startsWith('Updat');
  if (word.startsWith('Creat')) return summary.Stalled ? 'CreateFailed' : 'Creating';
  if (!summary.Stalled) return 'Updating';
  return edited ? 'UpdateFailed' : 'SyncFailed';
}

function abridged(warnings: string[]): string[] {
  const more = warnings.length - maxWarnings;
  return more > 0 ? [...warnings.slice(0, maxWarnings), `and ${more} more`] : warnings;
}

/** RFC 3339 in whole seconds, as Kubernetes writes times. */
export const timestamp = (date: Date) => date.toISOString().replace(/\.\d+Z$/, 'Z');
