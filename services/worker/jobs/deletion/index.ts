import type { Tombstone } from '../../../../shared/contract/events.ts';
import { deletionIntent, missingConfirmations } from '../../../../shared/domain/deletion.ts';
import { isPausedManifest } from '../../../../shared/domain/features.ts';
import { done, type Outcome, stalled, waiting } from '../../../../shared/domain/outcome.ts';
import { publishEvent } from '../../../../shared/kube/events.ts';
import type { Task } from '../../task.ts';
import { setFinalizer } from '../status/finalizer.ts';
import { Leftovers } from './leftovers.ts';

type DeletionTask = Task & { othersAtWork(): Promise<boolean> };

/** Cleans up after a manifest that is being deleted, or that is gone and has left a tombstone. */
export async function runDeletion(task: DeletionTask): Promise<Outcome | undefined> {
  const { manifest, ref, config, now, kube, tombstone, log } = task;
  if (!manifest) {
    if (!tombstone) return undefined;
    if (!tombstone.protected) return cleanUp(task, tombstone);
    const message =
      'the manifest is gone, but it was paused or delete protection was not confirmed, so its objects stay';
    await publishEvent(kube, log, ref, { type: 'Warning', reason: 'Orphaned', message });
    return done({ message });
  }
  // A later manifest of the same name adopts what the earlier one left.
  if (manifest.metadata.uid !== ref.uid || !manifest.metadata.deletionTimestamp || isPausedManifest(manifest.metadata))
    return undefined;

  const missing = missingConfirmations(manifest.metadata, config, now);
  if (missing.length > 0) {
    const message = `the cluster keeps running until the deletion is confirmed: annotate the manifest with ${missing.join(' and ')}`;
    return stalled('DeletionProtected', message, { recheck: new Date(new Date(now).setUTCHours(24, 0, 1)) });
  }
  const outcome = await cleanUp(task, deletionIntent(manifest.metadata, config, now));
  if (outcome.state === 'done') await setFinalizer(kube, ref, manifest, false);
  return outcome;
}

async function cleanUp(task: DeletionTask, { removeData }: Tombstone): Promise<Outcome> {
  const { config } = task;
  // A job that read the manifest before its deletion may yet create something. One that starts later does nothing.
  if (await task.othersAtWork()) return waiting('Deleting', 'waiting for the jobs that are under way');
  const leftovers = new Leftovers(task);
  await leftovers.removeServing();
  const pods = await leftovers.countPods();
  if (pods > 0)
    return waiting('Deleting', `waiting for ${pods} pods to stop`, { recheck: new Date(task.now.getTime() + 1000) });

  // Zalando's two switches are true in its stock chart, so they show no intent and can only forbid.
  const removeVolumes = removeData && config.enable_persistent_volume_claim_deletion;
  if (removeVolumes) await leftovers.removeVolumes();
  // Volumes that stay are useless without the passwords that open them.
  const removeSecrets =
    removeData && config.enable_secrets_deletion && (removeVolumes || task.ref.kind !== 'postgresql');
  await leftovers.removeSecrets(removeSecrets ? 'all' : 'derived');
  return done({ message: removeSecrets ? 'deleted' : 'deleted; its data and Secrets are kept' });
}
