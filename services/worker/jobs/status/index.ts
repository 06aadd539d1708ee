import type { Redis } from 'ioredis';
import { finalizer } from '../../../../shared/contract/markers.ts';
import type { Live, Unparsed } from '../../../../shared/contract/objects.ts';
import { digest } from '../../../../shared/domain/digest.ts';
import { coreKinds, isPausedManifest, wantedKinds } from '../../../../shared/domain/features.ts';
import { inputsDigest } from '../../../../shared/domain/manifest-digests.ts';
import { statusOf } from '../../../../shared/domain/manifest-health.ts';
import { done, type Outcome, stalled } from '../../../../shared/domain/outcome.ts';
import { holdOf, kindsBehind, nextStatus, type StatusInput } from '../../../../shared/domain/status.ts';
import { readReports } from '../../../../shared/event-log/reports.ts';
import { unless } from '../../../../shared/kube/errors.ts';
import { publishEvent } from '../../../../shared/kube/events.ts';
import { resources } from '../../../../shared/kube/resources.ts';
import { admit } from '../../admission.ts';
import type { Task } from '../../task.ts';
import { setFinalizer } from './finalizer.ts';
import { noticesFor } from './notices.ts';

type StatusTask = Task & { manifest: Live<Unparsed>; redis: Redis; byTimer: boolean };

const overdueAfterMs = 10_000;

/** The only writer of a manifest's status. It also keeps the finalizer as configured. */
export async function runStatus(task: StatusTask): Promise<Outcome> {
  const { kube, ref, config, log, now } = task;
  const reports = await readReports(task.redis, ref.uid);
  const admission = admit(task.manifest, config);
  if (!admission.ok && admission.reason === 'ForeignCRD') {
    // Any write to the manifest, even to its status, would store it without the fields that this CRD hides.
    const { reason, message } = admission;
    if (reports.status?.reason !== reason) await publishEvent(kube, log, ref, { type: 'Warning', reason, message });
    return stalled(reason, message);
  }
  const { deletionTimestamp, generation = 0, finalizers = [] } = task.manifest.metadata;
  const keepsFinalizer = deletionTimestamp ? finalizers.includes(finalizer) : config.enable_finalizers;
  const manifest = await setFinalizer(kube, ref, task.manifest, keepsFinalizer);
  if (!manifest) return done();

  const refusal = admission.ok ? undefined : admission;
  const previous = statusOf(manifest);
  const input: StatusInput = {
    generation,
    previous,
    reports,
    inputs: (kind) => inputsDigest(kind, manifest.spec),
    wanted: admission.ok ? wantedKinds(admission.cluster, config) : coreKinds,
    warnings: admission.ok ? admission.warnings : [],
    hold: holdOf({ paused: isPausedManifest(manifest.metadata), deleting: !!deletionTimestamp, refusal }, reports),
    now,
  };
  const status = nextStatus(input);
  // A job is behind for good if it last read a manifest that the watcher never saw, as under another CRD.
  const behind = input.hold ? [] : kindsBehind(input);
  const chase =
    behind.length > 0 ? { recheck: new Date(now.getTime() + overdueAfterMs), wake: task.byTimer ? behind : [] } : {};
  // A refusal is reported, so that the log knows of an invalid manifest even if the edit reached no other job.
  const outcome = refusal ? stalled(refusal.reason, refusal.message, { recheck: 'never' }) : done(chase);
  if (digest(status) === digest(previous)) return outcome;

  const { managedFields: _, ...metadata } = manifest.metadata;
  const written = await unless(
    [404],
    kube.replace(resources[ref.kind], { ...manifest, metadata, status }, { subresource: 'status' }),
  );
  if (written) await Promise.all(noticesFor(previous, status).map((notice) => publishEvent(kube, log, ref, notice)));
  return outcome;
}
