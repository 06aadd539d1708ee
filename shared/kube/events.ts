import type { Logger } from 'pino';
import type { ClusterRef } from '../contract/cluster.ts';
import { messageOf } from '../runtime/retry.ts';
import type { KubeClient } from './client.ts';
import { resources } from './resources.ts';

export interface Notice {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
}

type Subject = Omit<ClusterRef, 'kind'> & { kind: keyof typeof resources };

/** Publishes a Kubernetes Event for `kubectl describe`. Nothing depends on one, so a failure is only logged. */
export async function publishEvent(kube: KubeClient, log: Logger, subject: Subject, notice: Notice): Promise<void> {
  const { kind, namespace, name, uid } = subject;
  const now = new Date().toISOString();
  const event = {
    metadata: { namespace, generateName: `${name}.` },
    involvedObject: { apiVersion: resources[kind].apiVersion, kind, namespace, name, uid },
    ...notice,
    message: notice.message.slice(0, 1024),
    source: { component: 'pgherd' },
    firstTimestamp: now,
    lastTimestamp: now,
    count: 1,
  };
  await kube
    .create(resources.Event, event)
    .catch((error) => log.warn({ error: messageOf(error) }, 'could not publish an Event'));
}
