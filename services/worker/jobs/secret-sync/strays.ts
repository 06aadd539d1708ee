import { childMarkers, secretMarkers } from '../../../../shared/contract/markers.ts';
import type { Live, Secret } from '../../../../shared/contract/objects.ts';
import type { Holding } from '../../../../shared/domain/credentials/credential.ts';
import { annotationOf, poolerApplication } from '../../../../shared/domain/credentials/secret.ts';
import type { DesiredRoles } from '../../../../shared/domain/roles/model.ts';
import { allFinished } from '../../../../shared/kube/children.ts';
import { resources } from '../../../../shared/kube/resources.ts';
import { withdrawCopies } from '../../credentials/copies.ts';
import type { JobContext } from '../../job.ts';

/**
 * Deals with Secrets that no user has any more. Their copies go. The Secret of a removed user stays, so that the
 * user can come back with its password; one that has moved to another name goes, as does that of a former pooler.
 */
export async function tidyStrays(
  context: JobContext,
  desired: DesiredRoles,
  holdings: readonly Holding[],
  strays: readonly Live<Secret>[],
): Promise<void> {
  const declared = new Set([...desired.roles.map(({ name }) => name), ...desired.held]);
  const housed = new Map(holdings.filter(({ live }) => live).map((holding) => [holding.user.name, holding]));

  async function tidy(stray: Live<Secret>): Promise<void> {
    const role = annotationOf(stray, secretMarkers.role) ?? '';
    const successor = housed.get(role);
    if (declared.has(role) && !successor?.published) return;
    await withdrawCopies(context, stray);
    const isPoolers = stray.metadata.labels?.application === poolerApplication;
    // Running pods refer to the Secret of a system role by its old name, and read it again when a container restarts.
    const obsolete = successor ? successor.user.origin !== 'system' : isPoolers;
    if (obsolete && !annotationOf(stray, childMarkers.adopted)) await context.children.remove(resources.Secret, stray);
  }

  await allFinished(strays.map(tidy));
}
