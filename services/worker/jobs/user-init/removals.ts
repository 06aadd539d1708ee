import { childMarkers, secretMarkers } from '../../../../shared/contract/markers.ts';
import { ownerKey } from '../../../../shared/domain/apply-plan.ts';
import { annotationOf } from '../../../../shared/domain/credentials/secret.ts';
import { digest } from '../../../../shared/domain/digest.ts';
import { roleChange } from '../../../../shared/domain/roles/change.ts';
import type { DesiredRoles } from '../../../../shared/domain/roles/model.ts';
import { findRemovals, planRemoval, type Removal } from '../../../../shared/domain/roles/removal.ts';
import { blankRole } from '../../../../shared/domain/roles/state.ts';
import { resources } from '../../../../shared/kube/resources.ts';
import { applyChanges } from '../../../../shared/postgres/changes.ts';
import { readFootholds } from '../../../../shared/postgres/role-catalog.ts';
import type { Server } from '../../../../shared/postgres/server.ts';
import { withdrawCopies } from '../../credentials/copies.ts';
import { type Bequest, disconnection, dropRoles, gainPrivilegesOf } from '../../credentials/drop.ts';
import { aboutRole } from '../../credentials/findings.ts';
import type { Settled } from '../../credentials/settle.ts';

/**
 * Who gets a dropped role's objects. A function that it left behind may run with its new owner's rights, so that is
 * never a superuser unless the manifest says so, but the database's owner or else a role without any rights.
 */
async function chooseHeirs({ roles, usable }: Settled, dropped: readonly Removal[]): Promise<Bequest[]> {
  const keeper = `pgherd_keeper_${digest(ownerKey(roles.context.cluster))}`;
  const declared = new Set(usable.map(({ name }) => name));
  const usual = (owner: string) => (declared.has(owner) && !roles.own(owner)?.attributes.superuser ? owner : keeper);
  const bequests = dropped.flatMap(({ role, logins, reassignTo }) => {
    if (reassignTo === undefined || declared.has(reassignTo))
      return [...logins, role].map((one) => ({ role: one, heirIn: (owner: string) => reassignTo ?? usual(owner) }));
    const problem = `is not dropped, because reassignTo names ${JSON.stringify(reassignTo)}, which is no role of this manifest`;
    roles.findings.push(aboutRole(role.name, 'InvalidUser', problem, { final: true }));
    return [];
  });

  const heirs = new Map(bequests.map(({ role, heirIn }) => [role.name, heirIn]));
  const footholds = await readFootholds(roles.session, [...heirs.keys()]);
  const needsKeeper = footholds.some(({ role, databaseOwner }) => heirs.get(role)?.(databaseOwner) === keeper);
  if (needsKeeper && !roles.catalog.has(keeper))
    await roles.apply([roleChange(undefined, { ...blankRole(keeper), note: 'Owns what dropped users left behind.' })]);
  return bequests;
}

async function drop(settled: Settled, server: Server, dropped: readonly Removal[]): Promise<void> {
  const { roles, secrets } = settled;
  const { context, session } = roles;
  const bequests = await chooseHeirs(settled, dropped);
  const names = bequests.map(({ role }) => role.name);
  // The Secret goes first: once the role is gone, nothing remembers that it should.
  for (const stray of secrets.strays) {
    if (!names.includes(annotationOf(stray, secretMarkers.role) ?? '')) continue;
    await withdrawCopies(context, stray);
    if (!annotationOf(stray, childMarkers.adopted)) await context.children.remove(resources.Secret, stray);
  }
  await gainPrivilegesOf(roles, names);
  await applyChanges(session, context.perform, [disconnection(names)]);
  await dropRoles(roles, server, bequests);
}

/** Applies its removal policy to each role that has left the manifest. */
export async function applyRemovals(settled: Settled, server: Server, desired: DesiredRoles): Promise<void> {
  const { roles, logins } = settled;
  const { context, catalog, session } = roles;
  const removals = findRemovals(context, desired, catalog, logins).filter(({ role }) => role.name !== session.user);
  const failed = await roles.apply(removals.flatMap((removal) => planRemoval(removal, catalog, context.config)));
  const dropped = removals.filter(({ role, policy }) => policy === 'drop' && !failed.has(role.name));
  if (dropped.length > 0) await drop(settled, server, dropped);
}
