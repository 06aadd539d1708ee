import type { Cluster } from '../../shared/contract/cluster.ts';
import { conditionTypes, type ReconcileKind } from '../../shared/contract/jobs.ts';
import { missingConfirmations } from '../../shared/domain/deletion.ts';
import { isPausedManifest } from '../../shared/domain/features.ts';
import { type Outcome, stalled } from '../../shared/domain/outcome.ts';
import { Children } from '../../shared/kube/children.ts';
import { admit } from './admission.ts';
import { jobs } from './jobs/index.ts';
import type { Task } from './task.ts';

/** Runs one of the jobs that converge a cluster, unless the manifest is paused, on its way out, or unusable. */
export async function reconcile(kind: ReconcileKind, task: Task): Promise<Outcome | undefined> {
  const { manifest, config, kube, perform, now } = task;
  if (!manifest || isPausedManifest(manifest.metadata)) return undefined;
  // While delete protection holds the deletion up, the cluster is still in service.
  if (manifest.metadata.deletionTimestamp && missingConfirmations(manifest.metadata, config, now).length === 0)
    return undefined;
  const admission = admit(manifest, config);
  if (!admission.ok) {
    // No event tells of a replaced CRD, so that case is retried.
    return stalled(admission.reason, admission.message, admission.reason === 'ForeignCRD' ? {} : { recheck: 'never' });
  }
  const { cluster } = admission;
  const children = new Children(kube, cluster, perform);
  const isNew = task.firstTry && hasNeverReported(kind, cluster);
  const outcome = await jobs[kind].run({ ...task, cluster, children, isNew });
  return withOverrides(outcome, children.overridden, new Date(now.getTime() + config.repair_period));
}

/** A cluster that comes from Zalando's operator has no conditions either, but is past `Creating`. */
function hasNeverReported(kind: ReconcileKind, { status }: Cluster): boolean {
  const { PostgresClusterStatus: word = 'Creating', conditions = [] } = status;
  return word === 'Creating' && !conditions.some(({ type }) => type === conditionTypes[kind]);
}

/** No event tells when a webhook stops overriding a field, so the job looks again by `checkAt`. */
function withOverrides(outcome: Outcome, overridden: readonly string[], checkAt: Date): Outcome {
  if (overridden.length === 0) return outcome;
  const { state, recheck, warnings = [] } = outcome;
  const comesSooner = recheck instanceof Date ? recheck < checkAt : recheck === undefined && state !== 'done';
  return { ...outcome, warnings: [...warnings, ...overridden.toSorted()], recheck: comesSooner ? recheck : checkAt };
}
