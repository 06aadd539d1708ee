import type { Action } from '../contract/api.ts';
import type { ClusterKind } from '../contract/cluster.ts';
import { requests } from '../contract/markers.ts';
import type { Live, Unparsed } from '../contract/objects.ts';
import { objectionTo, requestFor } from '../domain/actions.ts';
import { signature } from '../domain/requester.ts';
import type { KubeClient } from './client.ts';
import { resources } from './resources.ts';

export class ActionRefused extends Error {}

interface Submission {
  kind: ClusterKind;
  manifest: Live<Unparsed>;
  action: Action;
  /** Who asks. */
  user: string;
}

/** Asks for an action as anybody may, by an annotation. `written` is false if the manifest already said so. */
export async function submitAction(kube: KubeClient, { kind, manifest, action, user }: Submission) {
  const objection = objectionTo(action, kind, manifest);
  if (objection) throw new ActionRefused(objection);
  const now = new Date();
  const { key, value } = requestFor(action, now);
  const { uid, annotations: present } = manifest.metadata;
  if ((present?.[key] ?? null) === value) return { key, value, written: false };
  const annotations = { [key]: value, [requests.requestedBy]: signature(user, now) };
  await kube.patch(resources[kind], manifest.metadata, { metadata: { uid, annotations } });
  return { key, value, written: true };
}
