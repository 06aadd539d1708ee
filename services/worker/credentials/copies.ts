import { acceptsSecretsFrom, childMarkers, secretMarkers } from '../../../shared/contract/markers.ts';
import type { Desired, Live, Secret } from '../../../shared/contract/objects.ts';
import { ownerKey } from '../../../shared/domain/apply-plan.ts';
import { templatedSecretName } from '../../../shared/domain/credentials/names.ts';
import { annotationOf, buildCopy, copiesOf } from '../../../shared/domain/credentials/secret.ts';
import { Stalled } from '../../../shared/domain/outcome.ts';
import type { User } from '../../../shared/domain/roles/model.ts';
import { allFinished } from '../../../shared/kube/children.ts';
import { hasStatus } from '../../../shared/kube/errors.ts';
import { resources } from '../../../shared/kube/resources.ts';
import type { JobContext } from '../job.ts';

const isOurCopy = ({ cluster }: JobContext, secret: Secret) =>
  annotationOf(secret, childMarkers.owner) === ownerKey(cluster) &&
  annotationOf(secret, secretMarkers.copyOf) !== undefined;

/**
 * `enable_cross_namespace_secret` lets a manifest put a plain credential into any namespace. A Secret with a name, keys
 * or metadata of its choice could pass for any other there, so that takes the same consent as a copy.
 */
export function needsConsent({ cluster, config }: JobContext, { name, credential }: User): boolean {
  const { secret, keys, labels, annotations } = credential;
  if (secret.namespace === cluster.namespace) return false;
  const hasAdditions = Object.keys({ ...keys, ...labels, ...annotations }).length > 0;
  return hasAdditions || secret.name !== templatedSecretName(cluster, config, name);
}

/** Why the namespace takes no copies from this manifest. */
export async function copyRefusal({ kube, cluster }: JobContext, name: string): Promise<string | undefined> {
  if (name === cluster.namespace) return undefined;
  try {
    const namespace = await kube.get(resources.Namespace, { name });
    if (!namespace) return `there is no namespace ${name}`;
    const accepted = (namespace.metadata.annotations?.[acceptsSecretsFrom] ?? '').split(',').map((one) => one.trim());
    if (accepted.includes('*') || accepted.includes(cluster.namespace)) return undefined;
    return `the namespace ${name} has not opted in; annotate it with ${acceptsSecretsFrom}=${cluster.namespace}`;
  } catch (error) {
    if (hasStatus(error, 403)) return `pgherd may not read the namespace ${name}`;
    throw error;
  }
}

export async function deliverCopy(context: JobContext, user: User, original: Desired<Secret>, namespace: string) {
  const copy = buildCopy(context, user, original, namespace);
  const live = await context.kube.get(resources.Secret, copy.metadata);
  if (live && !isOurCopy(context, live))
    throw new Stalled('SecretRefused', `the namespace ${namespace} has a Secret of that name already`);
  await context.children.apply(resources.Secret, copy, live);
}

/** Deletes the copies of a Secret, except those in the namespaces to `keep`. */
export async function withdrawCopies(context: JobContext, original: Live<Secret>, keep: readonly string[] = []) {
  const withdrawn = copiesOf(original).filter((namespace) => !keep.includes(namespace));
  await allFinished(
    withdrawn.map(async (namespace) => {
      const live = await context.kube.get(resources.Secret, { namespace, name: original.metadata.name });
      if (live && isOurCopy(context, live)) await context.children.remove(resources.Secret, live);
    }),
  );
}
