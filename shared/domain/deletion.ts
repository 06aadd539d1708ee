import type { Config } from '../contract/config/index.ts';
import type { Tombstone } from '../contract/events.ts';
import { requests } from '../contract/markers.ts';
import { isPausedManifest } from './features.ts';

interface Manifest {
  name: string;
  annotations?: Record<string, string>;
}

/** The delete-protection annotations that the manifest lacks, as `key=value`. */
export function missingConfirmations({ name, annotations }: Manifest, config: Config, now: Date): string[] {
  const required = [
    [config.delete_annotation_name_key, name],
    [config.delete_annotation_date_key, now.toISOString().slice(0, 10)],
  ];
  return required.flatMap(([key, value]) => (key && annotations?.[key] !== value ? [`${key}=${value}`] : []));
}

/** What deleting the manifest may remove. Without its annotations, only what the configuration allows by itself. */
export function deletionIntent(manifest: Manifest, config: Config, now: Date): Tombstone {
  return {
    protected: isPausedManifest(manifest) || missingConfirmations(manifest, config, now).length > 0,
    removeData:
      manifest.annotations?.[requests.deleteData] === 'true' ||
      config.persistent_volume_claim_retention_policy.when_deleted === 'delete',
  };
}
