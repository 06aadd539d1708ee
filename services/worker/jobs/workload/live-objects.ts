import { markAction } from '../../../../shared/contract/jobs.ts';
import type { KubeObject, Live } from '../../../../shared/contract/objects.ts';
import { planGrowth } from '../../../../shared/domain/workload/claims.ts';
import {
  type Additions,
  addedKeysMark,
  type MetadataPatch,
  planMetadata,
} from '../../../../shared/domain/workload/live-metadata.ts';
import { isTerminating, type Member } from '../../../../shared/domain/workload/members.ts';
import { iamRoleAnnotation } from '../../../../shared/domain/workload/pod-metadata.ts';
import {
  adoptedStamp,
  formatStamp,
  readStamp,
  stampMark,
  type Templates,
} from '../../../../shared/domain/workload/pod-stamp.ts';
import { claimMetadata } from '../../../../shared/domain/workload/statefulset.ts';
import { allFinished } from '../../../../shared/kube/children.ts';
import { hasStatus, unless } from '../../../../shared/kube/errors.ts';
import { type Resource, resources } from '../../../../shared/kube/resources.ts';
import type { Context, Observed } from './observe.ts';

/** Changes the metadata of an object that someone else made. The UID keeps the patch off a successor of that name. */
export function setMetadata<T extends KubeObject>(
  { kube }: Context,
  resource: Resource<T>,
  live: Live<T>,
  patch: MetadataPatch,
) {
  return unless([404], kube.patch(resource, live.metadata, { metadata: { ...patch, uid: live.metadata.uid } }));
}

export async function patchMetadata<T extends KubeObject>(
  context: Context,
  resource: Resource<T>,
  live: Live<T>,
  patch: MetadataPatch | undefined,
): Promise<void> {
  if (!patch) return;
  const keys = Object.keys({
    ...patch.labels,
    ...patch.annotations,
    ...(patch.ownerReferences && { ownerReferences: true }),
  });
  const detail = keys.filter((key) => key !== addedKeysMark && key !== stampMark).join(', ') || undefined;
  const effect = { action: detail ? 'update' : markAction, kind: resource.kind, name: live.metadata.name, detail };
  await context.perform(effect, () => setMetadata(context, resource, live, patch));
}

/**
 * Gives running pods their labels and annotations, and a stamp to those without one. This precedes any change to the
 * template, which is the only record of what an unstamped pod was made from.
 */
export function syncPods(
  context: Context,
  members: Member[],
  templates: Templates,
  additions: Additions,
): Promise<Member[]> {
  // A pod that began with kube2iam has no IRSA token, so it needs its role for as long as it lives.
  const kept = context.config.irsa_role_arn && !context.config.kube_iam_role ? [iamRoleAnnotation] : [];
  return allFinished(
    members.map(async (member) => {
      const { pod } = member;
      const stamp = readStamp(pod) ? undefined : { [stampMark]: formatStamp(adoptedStamp(pod, templates)) };
      const changes = planMetadata(pod.metadata, additions, { kept });
      const patch = stamp ? { ...changes, annotations: { ...changes?.annotations, ...stamp } } : changes;
      if (!isTerminating(member)) await patchMetadata(context, resources.Pod, pod, patch);
      const annotations = { ...pod.metadata.annotations, ...stamp };
      return { ...member, pod: { ...pod, metadata: { ...pod.metadata, annotations } } };
    }),
  );
}

/** A claim that cannot grow is reported, and holds up nothing else. */
export async function syncClaims(context: Context, { claims, statefulSet }: Observed) {
  const { cluster, config, kube, perform } = context;
  const bornWith = statefulSet?.spec?.volumeClaimTemplates?.[0]?.metadata;
  const storage = cluster.spec.volume.size;
  const { grow, warnings } = planGrowth(cluster, config, claims);

  const refusals = await allFinished(
    claims.map(async (claim) => {
      const { name } = claim.metadata;
      const patch = planMetadata(claim.metadata, claimMetadata(cluster, config), { bornWith });
      await patchMetadata(context, resources.PersistentVolumeClaim, claim, patch);
      if (!grow.includes(claim)) return undefined;
      try {
        await perform(
          { action: 'grow', kind: 'PersistentVolumeClaim', name, detail: `to ${storage}`, event: 'VolumeGrown' },
          () =>
            kube.patch(resources.PersistentVolumeClaim, claim.metadata, {
              spec: { resources: { requests: { storage } } },
            }),
        );
        return undefined;
      } catch (error) {
        if (!hasStatus(error, 403, 422)) throw error;
        return `claim ${name} cannot grow to ${storage}: ${error.message}`;
      }
    }),
  );
  return { warnings, refusal: refusals.find(Boolean) };
}
