import type { KubeEvent, Live, Pod } from '../../contract/objects.ts';

/** Why a pod does not run. */
export interface PodProblem {
  reason: string;
  message: string;
  /** It would not be there in a normal start. */
  lasting: boolean;
}

/** For this long a new pod may be ahead of its volume and its Secrets. */
const startUpMs = 60_000;

const containerReasons: Record<string, string> = {
  ErrImagePull: 'ImageMissing',
  ImagePullBackOff: 'ImageMissing',
  ErrImageNeverPull: 'ImageMissing',
  InvalidImageName: 'ImageMissing',
  CreateContainerConfigError: 'ContainerMisconfigured',
  CreateContainerError: 'ContainerMisconfigured',
  RunContainerError: 'ContainerCrashing',
  CrashLoopBackOff: 'ContainerCrashing',
};

export function ageMs(object: Live, now: Date): number {
  return now.getTime() - Date.parse(object.metadata.creationTimestamp ?? now.toISOString());
}

export function podProblem(pod: Live<Pod>, now: Date): PodProblem | undefined {
  const { name } = pod.metadata;
  const overdue = ageMs(pod, now) > startUpMs;
  const unscheduled = pod.status?.conditions?.find(({ type, status }) => type === 'PodScheduled' && status === 'False');
  if (unscheduled) {
    const cause = unscheduled.message ?? '';
    const message = `pod ${name} cannot be scheduled: ${cause}`;
    return { reason: 'Unschedulable', message, lasting: overdue || !/persistentvolumeclaim/i.test(cause) };
  }

  for (const container of [...(pod.status?.initContainerStatuses ?? []), ...(pod.status?.containerStatuses ?? [])]) {
    const waiting = container.state?.waiting;
    const reason = containerReasons[waiting?.reason ?? ''];
    if (!reason) continue;
    const subject = `container ${container.name} of pod ${name}`;
    if (reason === 'ContainerCrashing') {
      return {
        reason,
        message: `${subject} keeps failing; see kubectl logs ${name} -c ${container.name}`,
        lasting: true,
      };
    }
    const what = reason === 'ImageMissing' ? `cannot get its image ${container.image}` : 'cannot be created';
    return {
      reason,
      message: `${subject} ${what}: ${waiting?.message}`,
      lasting: overdue || reason === 'ImageMissing',
    };
  }
  return undefined;
}

/** Admission control and quotas refuse a pod before it exists, which only the StatefulSet's Events tell. */
export function creationProblem(events: readonly KubeEvent[]): PodProblem | undefined {
  const seenAt = (event: KubeEvent) => Date.parse(event.lastTimestamp ?? '') || 0;
  const latest = (reasons: string[]) =>
    events
      .filter(({ reason }) => reasons.includes(reason ?? ''))
      .sort((a, b) => seenAt(a) - seenAt(b))
      .at(-1);
  const refusal = latest(['FailedCreate']);
  const success = latest(['SuccessfulCreate', 'SuccessfulDelete']);
  if (!refusal || (success && seenAt(success) > seenAt(refusal))) return undefined;
  // The controller tries ten times in the first five seconds, and a new ServiceAccount may miss the first few.
  return { reason: 'PodRefused', message: refusal.message ?? '', lasting: (refusal.count ?? 1) >= 10 };
}
