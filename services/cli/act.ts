import type { Action } from '../../shared/contract/api.ts';
import { type Progress, progressOf } from '../../shared/domain/action-progress.ts';
import { submitAction } from '../../shared/kube/actions.ts';
import type { KubeClient } from '../../shared/kube/client.ts';
import { unless } from '../../shared/kube/errors.ts';
import { resources } from '../../shared/kube/resources.ts';
import { reviewSelf } from '../../shared/kube/reviews.ts';
import { messageOf, pause } from '../../shared/runtime/retry.ts';
import { connect, type Found, findCluster, labelOf } from './kube-access.ts';
import type { KubeOptions, OutputOptions } from './options.ts';
import { plain, print, printData, remark } from './output.ts';

interface ActOptions extends KubeOptions, OutputOptions {
  wait?: boolean;
  timeout?: number;
}

const acknowledgements = {
  reconcile: 'reconcile requested',
  pause: 'paused',
  resume: 'resumed',
  rotate: 'rotation requested',
  switchover: 'switchover requested',
};

/** Writes the annotation that asks for an action, and for the slow ones waits for the status to show its end. */
export async function act(name: string, action: Action, options: ActOptions): Promise<void> {
  const { kube, namespace } = connect(options);
  // Servers before Kubernetes 1.28 cannot say who we are.
  const [found, self] = await Promise.all([findCluster(kube, name, namespace), unless([403, 404], reviewSelf(kube))]);
  const user = self?.username ?? kube.kubeConfig.getCurrentUser()?.name ?? 'unknown';
  const { key, value, written } = await submitAction(kube, { ...found, action, user });
  const { metadata } = found.manifest;
  const label = labelOf(found.kind, metadata.name);

  let result = written ? acknowledgements[action.action] : `was ${value ? 'already' : 'not'} paused`;
  if (options.wait && value) {
    remark(`${label}: ${result}`);
    const progress = (manifest: Found['manifest']) => progressOf(action, { key, value }, manifest);
    result = await awaitEnd(kube, found, progress, options.timeout || Number.POSITIVE_INFINITY);
  }
  const cluster = { kind: found.kind, namespace: metadata.namespace, name: metadata.name, uid: metadata.uid };
  if (options.output) printData({ cluster, ...action, requestedBy: user, request: value, result }, options.output);
  else print(plain(`${label}: ${result}`));
}

async function awaitEnd(
  kube: KubeClient,
  { kind, manifest: { metadata } }: Found,
  progressIn: (manifest: Found['manifest']) => Progress,
  timeoutMs: number,
): Promise<string> {
  const deadline = Date.now() + timeoutMs;
  const look = async (): Promise<Progress> => {
    const manifest = await kube.get(resources[kind], metadata);
    return manifest?.metadata.uid === metadata.uid
      ? progressIn(manifest)
      : { state: 'refused', message: 'the cluster was deleted' };
  };
  let shown = '';
  for (let round = 1; Date.now() < deadline; round++) {
    await pause(Math.min(round * 25, 500));
    // The request stands even if the API server is away for a moment.
    const { state, message } = await look().catch(
      (error): Progress => ({ state: 'pending', message: messageOf(error) }),
    );
    if (state === 'done') return message;
    if (state === 'refused') throw new Error(plain(message));
    if (message && message !== shown) remark(`waiting: ${message}`);
    shown = message;
  }
  throw new Error(
    plain(
      `timed out${shown ? ` (${shown})` : '; is pgherd running?'} The request stands, and \`pgherd status\` shows how it ends.`,
    ),
  );
}
