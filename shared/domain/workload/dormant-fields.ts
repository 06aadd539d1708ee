import type { ManagedCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import type { Sidecar } from '../../contract/embedded.ts';
import { digest } from '../digest.ts';
import type { PodTemplate } from './names.ts';
import { readStamp } from './pod-stamp.ts';

/** On the pod template: a digest of the fields that are being left out. */
const dormantMark = 'pgherd.io/dormant-fields';

const sidecarFieldsOfZalando = ['name', 'image', 'command', 'env', 'ports', 'resources'];

function splitSidecar(sidecar: Sidecar) {
  const fields = Object.entries(sidecar);
  return {
    heeded: Object.fromEntries(fields.filter(([field]) => sidecarFieldsOfZalando.includes(field))) as Sidecar,
    ignored: fields.filter(([field]) => !sidecarFieldsOfZalando.includes(field)),
  };
}

/**
 * Zalando's operator accepts some fields and ignores them. Heeding them at take-over would change running pods, so
 * on its clusters they stay without effect until one of them is edited.
 */
export function withoutDormantFields(
  cluster: ManagedCluster,
  config: Config,
  existing: PodTemplate | undefined,
): { cluster: ManagedCluster; annotations: Record<string, string>; warnings: string[] } {
  const { spec } = cluster;
  const sidecars = (spec.sidecars ?? []).map(splitSidecar);
  const ignored = Object.fromEntries([
    ...(spec.enableShmVolume === false && config.enable_shm_volume ? [['enableShmVolume', false]] : []),
    ...sidecars.flatMap(({ ignored }, index) =>
      ignored.map(([field, value]) => [`sidecars[${index}].${field}`, value]),
    ),
  ]);
  const paths = Object.keys(ignored);
  const takingOver = existing !== undefined && readStamp(existing) === undefined;
  const unedited = existing?.metadata?.annotations?.[dormantMark] === digest(ignored);
  if (paths.length === 0 || !(takingOver || unedited)) return { cluster, annotations: {}, warnings: [] };

  const heeded = {
    ...spec,
    enableShmVolume: spec.enableShmVolume || undefined,
    sidecars: sidecars.map((sidecar) => sidecar.heeded),
  };
  return {
    cluster: { ...cluster, spec: heeded },
    annotations: { [dormantMark]: digest(ignored) },
    warnings: [`Zalando's operator ignored ${paths.join(', ')}; pgherd does too, until such a field is edited`],
  };
}
