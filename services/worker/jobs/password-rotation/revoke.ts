import { z } from 'zod';
import type { Holding } from '../../../../shared/domain/credentials/credential.ts';
import { asksToRevoke, rotationRequestOf } from '../../../../shared/domain/credentials/requests.ts';
import { roleChange } from '../../../../shared/domain/roles/change.ts';
import { withMarker } from '../../../../shared/domain/roles/state.ts';
import { describeFailure } from '../../../../shared/domain/sql.ts';
import { allFinished } from '../../../../shared/kube/children.ts';
import { listMembers } from '../../../../shared/patroni/primary.ts';
import { applyChanges } from '../../../../shared/postgres/changes.ts';
import { ConnectError } from '../../../../shared/postgres/connect.ts';
import type { Server } from '../../../../shared/postgres/server.ts';
import type { Session } from '../../../../shared/postgres/session.ts';
import { disconnection, gainPrivilegesOf } from '../../credentials/drop.ts';
import { aboutRole } from '../../credentials/findings.ts';
import type { ServerRoles } from '../../credentials/server-roles.ts';
import type { Settled } from '../../credentials/settle.ts';
import { endPooledClients } from '../pooler/end-clients.ts';

/** Whether the Secret records a revocation that the server has not seen through. */
export function isRevoking(roles: ServerRoles, { user, published }: Holding): boolean {
  return published?.revoked !== undefined && published.revoked !== roles.own(user.name)?.marker?.revoked;
}

async function hasReplayed(session: Session, position: string): Promise<boolean> {
  const check = 'SELECT coalesce(pg_last_wal_replay_lsn() >= $1::pg_lsn, true) AS reached';
  const isThere = async () => (await session.query(z.object({ reached: z.boolean() }), check, [position]))[0]?.reached;
  for (let tries = 0; tries < 10; tries++) {
    if (await isThere()) return true;
    await session.execute(['SELECT pg_sleep(0.05)']);
  }
  return false;
}

/** A replica lets the old password in until it has replayed the change. Returns what stands in the way. */
async function disconnectOnReplicas({ context, session }: ServerRoles, server: Server, logins: readonly string[]) {
  const { kube, cluster, config, perform } = context;
  // Pod addresses mean nothing to a remote caller.
  if (cluster.kind !== 'postgresql' || context.remote) return [];
  const [pods, [{ position } = { position: '0/0' }]] = await Promise.all([
    listMembers(kube, cluster, config),
    session.query(z.object({ position: z.string() }), 'SELECT pg_current_wal_flush_lsn()::text AS position'),
  ]);

  async function disconnect(pod: string, address: string): Promise<string[]> {
    try {
      return await server.at(address).withSession(server.database, async (replica) => {
        const replayed = await hasReplayed(replica, position);
        const failures = await applyChanges(replica, perform, [disconnection(logins)]);
        return replayed ? failures.map(describeFailure) : [`${pod} has not replayed the change yet`];
      });
    } catch (error) {
      if (!(error instanceof ConnectError)) throw error;
      // One that is down has no sessions. One that is slow or cut off from us may well have.
      return error.serverIsDown ? [] : [`${pod}: ${error.message}`];
    }
  }

  const replicas = pods.flatMap(({ metadata, status }) =>
    status?.podIP && status.podIP !== server.endpoint.address ? [disconnect(metadata.name, status.podIP)] : [],
  );
  return (await allFinished(replicas)).flat();
}

/** Ends the sessions of logins that have lost their password, everywhere, and records the revocation as done. */
export async function finishRevocation(
  roles: ServerRoles,
  server: Server,
  holding: Holding,
  logins: readonly string[],
) {
  const { context, session } = roles;
  const { user, published } = holding;
  const problems = await gainPrivilegesOf(roles, logins);
  await endPooledClients(context, session, logins);
  problems.push(...(await applyChanges(session, context.perform, [disconnection(logins)])).map(describeFailure));
  problems.push(...(await disconnectOnReplicas(roles, server, logins)));
  for (const problem of problems)
    roles.findings.push(aboutRole(user.name, 'Revoking', `old sessions may remain: ${problem}`, { waiting: true }));

  const role = roles.own(user.name);
  if (role && problems.length === 0)
    await roles.apply([roleChange(role, withMarker(role, { revoked: published?.revoked }))]);
}

/** Whoever has a leaked password can hold a lock on its role. Those sessions are ended, so that the retry gets through. */
export async function breakLocks({ roles, holdings, logins }: Settled): Promise<void> {
  const { context, session, locked } = roles;
  const names = holdings.flatMap((holding) => {
    const { user, published } = holding;
    const request = rotationRequestOf(context.cluster.annotations, user.name) ?? '';
    const asked = (asksToRevoke(request) && request !== published?.request) || isRevoking(roles, holding);
    return asked && locked.has(user.name) ? [user.name, ...(logins.get(user.name) ?? []).map(({ name }) => name)] : [];
  });
  await gainPrivilegesOf(roles, names);
  await applyChanges(session, context.perform, [disconnection(names)]);
}
