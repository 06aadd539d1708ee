import { conditionTypes } from '../../../shared/contract/jobs.ts';
import { ownerKey } from '../../../shared/domain/apply-plan.ts';
import type { Holding } from '../../../shared/domain/credentials/credential.ts';
import { roleChange } from '../../../shared/domain/roles/change.ts';
import { claimRefusal, driftRepaired, type Target } from '../../../shared/domain/roles/converge.ts';
import { oldLoginTarget } from '../../../shared/domain/roles/logins.ts';
import type { DesiredRole } from '../../../shared/domain/roles/model.ts';
import { type RoleState, withMarker } from '../../../shared/domain/roles/state.ts';
import { aboutRole } from './findings.ts';
import type { ServerRoles } from './server-roles.ts';

function refusalOf({ context: { cluster }, session, catalog }: ServerRoles, role: DesiredRole): string | undefined {
  const owner = ownerKey(cluster);
  const refusal = claimRefusal(role, catalog.get(role.name), owner);
  if (cluster.kind === 'postgresql') return refusal && `the role ${refusal}`;
  if (role.name === session.user) return 'it is the administrator as whom pgherd logs in';
  if (refusal) return `the role ${refusal}`;
  for (const group of role.memberOf) {
    const marker = catalog.get(group)?.marker;
    if (marker && marker.owner !== owner && !marker.removed)
      return `it cannot be a member of ${JSON.stringify(group)}, which is managed by ${marker.owner}`;
  }
  return undefined;
}

/** Team members who had left, and whose role was renamed, get it back. */
async function welcomeBack(roles: ServerRoles, wanted: readonly DesiredRole[]): Promise<void> {
  const suffix = roles.context.config.role_deletion_suffix;
  const changes = wanted.flatMap(({ name, origin }) => {
    const left = origin === 'team' && !roles.catalog.has(name) ? roles.catalog.get(name + suffix) : undefined;
    if (!left || (left.marker ? left.marker.formerName !== name : left.attributes.login)) return [];
    roles.catalog.delete(left.name);
    return [roleChange(left, { ...withMarker(left, { formerName: undefined }), name })];
  });
  await roles.apply(changes);
}

/** Converges the roles that the manifest may manage, and returns those that exist afterwards. */
export async function convergeRoles(roles: ServerRoles, desired: readonly DesiredRole[]): Promise<DesiredRole[]> {
  const { status, generation } = roles.context.cluster;
  const claimed = desired.filter((role) => {
    const refusal = refusalOf(roles, role);
    if (refusal) roles.findings.push(aboutRole(role.name, 'RoleNotOwned', refusal));
    return !refusal;
  });
  const ready = status.conditions?.find(({ type }) => type === conditionTypes['user-init']);
  const hadAll = ready?.status === 'True' && ready.observedGeneration === generation;
  const wasDropped = ({ origin }: Target) => hadAll && origin !== 'team' && origin !== 'infrastructure';

  await welcomeBack(roles, claimed);
  await roles.converge(claimed, (target) => (wasDropped(target) ? driftRepaired : undefined));
  return claimed.filter(({ name }) => roles.own(name));
}

export async function convergeOldLogins(
  roles: ServerRoles,
  holdings: readonly Holding[],
  logins: ReadonlyMap<string, RoleState[]>,
): Promise<void> {
  const targets = holdings.flatMap(({ user, published }) => {
    const role = roles.own(user.name);
    const old = (logins.get(user.name) ?? []).filter(({ name }) => name !== published?.username);
    return role ? old.map((login) => oldLoginTarget(user, role, login)) : [];
  });
  await roles.converge(targets);
}
