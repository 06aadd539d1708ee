import { posix } from 'node:path';
import type { ManagedCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import type { AdditionalVolume } from '../../contract/manifest/pods.ts';
import { dataMountPath, dataVolume, type PodSpec, postgresContainer } from './names.ts';

/** A volume and where it is mounted: in `postgres` alone, unless it names containers or `all`. */
export type Attachment = AdditionalVolume;

const memory = { emptyDir: { medium: 'Memory' } };

/** The paths of the manifest's certificate files, and the volumes that hold them. */
export function tlsFiles({ spec: { tls } }: ManagedCluster) {
  if (!tls?.secretName) return undefined;
  const caSecret = tls.caFile && tls.caSecretName;
  // PostgreSQL takes a key that its group can read, if root owns it. The group comes from fsGroup.
  const mounted = (name: string, mountPath: string): Attachment => ({
    name,
    mountPath,
    volumeSource: { secret: { secretName: name, defaultMode: 0o640 } },
  });
  return {
    certificate: posix.resolve('/tls', tls.certificateFile || 'tls.crt'),
    key: posix.resolve('/tls', tls.privateKeyFile || 'tls.key'),
    ca: tls.caFile ? posix.resolve(caSecret ? '/tlsca' : '/tls', tls.caFile) : undefined,
    attachments: [mounted(tls.secretName, '/tls'), ...(caSecret ? [mounted(caSecret, '/tlsca')] : [])],
  };
}

export function additionalSecret(config: Config): Attachment[] {
  const { additional_secret_mount: name, additional_secret_mount_path: mountPath = '' } = config;
  return name ? [{ name, mountPath, targetContainers: ['all'], volumeSource: { secret: { secretName: name } } }] : [];
}

export function dataMount({ spec: { volume } }: ManagedCluster) {
  return mountOf({
    name: dataVolume,
    mountPath: dataMountPath,
    subPath: volume.subPath,
    isSubPathExpr: volume.isSubPathExpr,
  });
}

/** The volumes of a database pod besides its data. One whose path is taken is left out, with a warning. */
export function databaseAttachments(cluster: ManagedCluster, config: Config) {
  const attachments: Attachment[] = [];
  if (cluster.spec.enableShmVolume ?? config.enable_shm_volume) {
    attachments.push({ name: 'dshm', mountPath: '/dev/shm', volumeSource: memory });
  }
  if (config.share_pgsocket_with_sidecars) {
    attachments.push({
      name: 'postgresql-run',
      mountPath: '/var/run/postgresql',
      targetContainers: ['all'],
      volumeSource: memory,
    });
  }
  attachments.push(...additionalSecret(config));

  const warnings: string[] = [];
  for (const volume of [...(cluster.spec.additionalVolumes ?? []), ...(tlsFiles(cluster)?.attachments ?? [])]) {
    const taken = volume.mountPath === dataMountPath || attachments.some((other) => collide(volume, other));
    if (taken) warnings.push(`volume ${volume.name} is left out, because ${volume.mountPath} is already a mount point`);
    else attachments.push(volume);
  }
  return { attachments, warnings };
}

/** Adds the volumes to the pod and mounts them. Init containers name their mounts themselves. */
export function attach(pod: PodSpec, attachments: readonly Attachment[]): PodSpec {
  const volumes = new Map(attachments.map(({ name, volumeSource }) => [name, { name, ...volumeSource }]));
  const containers = pod.containers.map((container) => {
    const own = container.volumeMounts ?? [];
    const isFree = ({ mountPath }: Attachment) => !own.some((mount) => mount.mountPath === mountPath);
    const added = attachments.filter((volume) => reaches(volume, container.name) && isFree(volume));
    return { ...container, volumeMounts: [...own, ...added.map(mountOf)] };
  });
  return { ...pod, containers, volumes: [...(pod.volumes ?? []), ...volumes.values()] } as PodSpec;
}

function targetsOf({ targetContainers }: Attachment): string[] {
  return targetContainers?.length ? targetContainers : [postgresContainer];
}

function reaches(volume: Attachment, container: string): boolean {
  return targetsOf(volume).some((target) => target === container || target === 'all');
}

function collide(a: Attachment, b: Attachment): boolean {
  const meets = (one: Attachment, other: Attachment) => targetsOf(one).some((target) => reaches(other, target));
  return a.mountPath === b.mountPath && (meets(a, b) || meets(b, a));
}

function mountOf({ name, mountPath, subPath, isSubPathExpr }: Omit<Attachment, 'volumeSource'>) {
  return { name, mountPath, [isSubPathExpr ? 'subPathExpr' : 'subPath']: subPath || undefined };
}
