import type { Assignment, Credential, Holding } from '../../../shared/domain/credentials/credential.ts';
import { nextDatedLogin } from '../../../shared/domain/credentials/names.ts';
import { firstCredential, nextCredential, rotationCause } from '../../../shared/domain/credentials/schedule.ts';
import type { DesiredRoles } from '../../../shared/domain/roles/model.ts';
import { nameProblem } from '../../../shared/domain/sql-names.ts';
import { aboutRole } from './findings.ts';
import type { ServerRoles } from './server-roles.ts';

/** The credentials that have to be made: for users that have none and, with `rotate`, for those that are due. */
export function renewals(
  { context: { cluster, now }, catalog, findings }: ServerRoles,
  holdings: readonly Holding[],
  { rotate, desired }: { rotate: boolean; desired: DesiredRoles },
): Assignment[] {
  const declared = new Set([...desired.roles.map(({ name }) => name), ...desired.held]);

  function loginFor({ user, published }: Holding): string {
    if (user.credential.rotation.mode === 'inPlace') return user.name;
    return nextDatedLogin(user.name, published?.username ?? '', now, (name) => {
      const found = catalog.get(name);
      // A login whose Secret could not be written is tried again, or each retry would leave one more behind.
      const isLogin = found?.marker?.loginOf === user.name && found.memberOf.includes(user.name);
      const neverPublished = isLogin && found.marker?.made && !found.marker.credential;
      return declared.has(name) || (found !== undefined && !neverPublished);
    });
  }

  function renewal(holding: Holding): Credential | undefined {
    const { user, published, keptBy } = holding;
    const { source } = user.credential;
    if (keptBy) return undefined;
    if (source.type === 'given')
      return published?.password === source.password ? undefined : firstCredential(cluster, user, now);
    const marker = catalog.get(user.name)?.marker;
    if (!published && !marker?.credential) return firstCredential(cluster, user, now);
    // A lost Secret is replaced as by a rotation, which leaves a dated login working for those who still have it.
    if (published && !(rotate && rotationCause(cluster, holding, now))) return undefined;
    return nextCredential(cluster, holding, { username: loginFor(holding), revoked: marker?.revoked, now });
  }

  return holdings.flatMap((holding) => {
    const credential = renewal(holding);
    const problem = credential && nameProblem(credential.username);
    if (problem)
      findings.push(aboutRole(holding.user.name, 'InvalidUser', `its next login, ${credential.username}, ${problem}`));
    return credential && !problem ? [{ holding, credential }] : [];
  });
}
