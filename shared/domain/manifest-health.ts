import type { Health } from '../contract/api.ts';
import type { Live, Unparsed } from '../contract/objects.ts';
import { type ClusterStatus, clusterStatusSchema } from '../contract/status.ts';
import { isPausedManifest } from './features.ts';
import { healthOf } from './health.ts';

export const statusOf = (manifest: Unparsed): ClusterStatus =>
  clusterStatusSchema.safeParse(manifest.status).data ?? {};

/** For a reader of the manifest, whose status may still speak of an earlier edit. */
export function healthOfManifest(manifest: Live<Unparsed>, status: ClusterStatus): Health {
  const { metadata } = manifest;
  const health = healthOf(status, { paused: isPausedManifest(metadata), deleting: !!metadata.deletionTimestamp });
  if (health.state !== 'Ready' || status.observedGeneration === metadata.generation) return health;
  return { state: 'Progressing', reason: 'Reconciling', message: 'pgherd has not reported on the latest edit yet' };
}
