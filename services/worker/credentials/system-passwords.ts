import { childMarkers } from '../../../shared/contract/markers.ts';
import type { Holding } from '../../../shared/domain/credentials/credential.ts';
import {
  annotationOf,
  buildSecret,
  passwordDigest,
  passwordRevision,
} from '../../../shared/domain/credentials/secret.ts';
import { roleChange } from '../../../shared/domain/roles/change.ts';
import { withMarker } from '../../../shared/domain/roles/state.ts';
import { resources } from '../../../shared/kube/resources.ts';
import type { ServerRoles } from './server-roles.ts';

/**
 * Pods read the system passwords once, at their start. When one has changed, its Secret gets a new revision, for which
 * the pods are replaced. The role remembers the last password announced, so the first one seen restarts nothing.
 */
export async function announceSystemPasswords(roles: ServerRoles, holdings: readonly Holding[]): Promise<Holding[]> {
  const { context } = roles;
  const changed: Holding[] = [];
  for (const holding of holdings) {
    const { user, live, published, keptBy } = holding;
    const role = roles.own(user.name);
    const failed = roles.findings.some((finding) => finding.role === user.name);
    if (user.origin !== 'system' || !role || !live || !published || failed) continue;
    const digest = passwordDigest(live, published.password);
    if ((role.marker?.revision ?? digest) !== digest) {
      changed.push(holding);
      if (!keptBy && !annotationOf(live, childMarkers.passwordChanged)?.endsWith(digest)) {
        const revision = passwordRevision(live, published.password, context.now);
        const desired = buildSecret(context, holding, published, { revision });
        const effect = { action: 'update', detail: 'its password changed, so the pods are replaced', disruptive: true };
        holding.live = await context.children.apply(resources.Secret, desired, live, { effect });
      }
    }
    await roles.apply([roleChange(role, withMarker(role, { revision: digest }))]);
  }
  return changed;
}
