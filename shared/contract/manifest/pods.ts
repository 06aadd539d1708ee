import { z } from 'zod';
import * as embedded from '../embedded.ts';
import { count, objectName, quantity, text, textList, textMap } from '../values.ts';

const amounts = z.object({
  cpu: quantity.optional().describe('Cores.'),
  memory: quantity.optional().describe('Bytes of memory.'),
  'hugepages-2Mi': quantity.optional().describe('Bytes in huge pages of 2 MiB.'),
  'hugepages-1Gi': quantity.optional().describe('Bytes in huge pages of 1 GiB.'),
});

export const resources = z.object({
  requests: amounts.optional().describe('What the container is guaranteed.'),
  limits: amounts.optional().describe('The most that the container may use.'),
});
export type Resources = z.output<typeof resources>;

const subPathFields = {
  subPath: text.optional().describe('Mount this directory of the volume in place of its root.'),
  isSubPathExpr: z.boolean().optional().describe('Expand `$(VARIABLE)` in `subPath`.'),
};

const volume = z.object({
  size: quantity.describe('Size of each volume. It can grow but not shrink.'),
  storageClass: text.optional().describe('StorageClass of new volumes.'),
  selector: embedded.labelSelector.optional().describe('Bind only PersistentVolumes with these labels.'),
  ...subPathFields,
  iops: count.optional().describe('I/O operations per second of an EBS volume.'),
  throughput: count.optional().describe('Megabytes per second of an EBS volume.'),
  type: text.optional().describe('Type of an EBS volume.'),
});

const additionalVolume = z.object({
  name: text.describe('Name of the volume in the pod.'),
  mountPath: text.describe('Where it is mounted.'),
  ...subPathFields,
  targetContainers: textList.optional().describe('Containers that mount it, or `all`. By default only `postgres`.'),
  volumeSource: embedded.volumeSource.describe('What is mounted.'),
});
export type AdditionalVolume = z.output<typeof additionalVolume>;

const tls = z.object({
  secretName: objectName.describe("Secret with the server's certificate and key."),
  certificateFile: text.optional().describe('Its key for the certificate. By default `tls.crt`.'),
  privateKeyFile: text.optional().describe('Its key for the private key. By default `tls.key`.'),
  caFile: text.optional().describe('Key of the certificate authority.'),
  caSecretName: objectName.optional().describe('Secret that holds `caFile`, if that is another one.'),
});

export const podFields = {
  numberOfInstances: count.describe(
    'Pods: one primary, and the rest replicas. 0 stops the cluster and keeps its data.',
  ),
  dockerImage: text.optional().describe('Spilo image. Overrides `docker_image`.'),
  resources: resources.optional().describe('Resources of the `postgres` container.'),
  volume: volume.describe('The data volume of each pod.'),
  additionalVolumes: z.array(additionalVolume).optional().describe('Further volumes.'),
  enableShmVolume: z.boolean().optional().describe('Mount memory at `/dev/shm`. Overrides `enable_shm_volume`.'),
  tls: tls.optional().describe('A server certificate in place of the self-signed one.'),
  env: z.array(embedded.envVar).optional().describe('Environment variables for the database pods.'),
  envFrom: z.array(embedded.envFromSource).optional().describe('ConfigMaps and Secrets to take variables from.'),
  sidecars: z.array(embedded.sidecar).optional().describe('Containers that run beside PostgreSQL.'),
  initContainers: z.array(embedded.container).optional().describe('Containers that run before PostgreSQL starts.'),
  livenessProbe: embedded.probe.optional().describe('Liveness probe of the `postgres` container.'),
  podAnnotations: textMap.optional().describe('Annotations for the database, pooler and backup pods.'),
  podPriorityClassName: objectName.optional().describe('PriorityClass. Overrides `pod_priority_class_name`.'),
  schedulerName: text.optional().describe('Scheduler that places the pods.'),
  nodeAffinity: embedded.nodeAffinity.optional().describe('Nodes that the pods may run on.'),
  tolerations: z
    .array(embedded.toleration)
    .optional()
    .describe('Taints that the pods tolerate. Overrides `toleration`.'),
  topologySpreadConstraints: z.array(embedded.spreadConstraint).optional().describe('How the pods are spread.'),
  spiloRunAsUser: count.optional().describe('User id of the pods. Overrides `spilo_runasuser`.'),
  spiloRunAsGroup: count.optional().describe('Group id of the pods. Overrides `spilo_runasgroup`.'),
  spiloFSGroup: count.optional().describe('Group that owns the volumes. Overrides `spilo_fsgroup`.'),
};
