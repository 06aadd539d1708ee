import type { Config } from '../contract/config/index.ts';
import type { Live, Pod } from '../contract/objects.ts';
import { digest } from './digest.ts';

/** Patroni rewrites its `status` annotation in every cycle, mostly to move the WAL positions. */
function patroniState({ metadata }: Live<Pod>): string[] {
  return (
    metadata.annotations?.status?.match(/"(state|role|replication_state|pending_restart|timeline)":\s*[^,}]+/g) ?? []
  );
}

/** Changes when something about a database pod does that a job would act on. */
export function podFingerprint(pod: Live<Pod>, config: Config): string {
  const { metadata, status } = pod;
  const containers = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
  return digest([
    metadata.uid,
    metadata.deletionTimestamp,
    metadata.labels?.[config.pod_role_label],
    status?.podIP,
    status?.conditions?.find(({ type }) => type === 'PodScheduled')?.reason,
    containers.map(({ ready, restartCount, state }) => [ready, restartCount, state?.waiting?.reason]),
    patroniState(pod),
  ]);
}

/** Changes when the pod starts to serve as primary. Undefined for any other pod. */
export function primaryFingerprint(pod: Live<Pod>, config: Config): string | undefined {
  if (pod.metadata.labels?.[config.pod_role_label] !== 'master') return undefined;
  return digest([pod.metadata.uid, pod.status?.podIP, patroniState(pod).filter((field) => !field.includes('pending'))]);
}
