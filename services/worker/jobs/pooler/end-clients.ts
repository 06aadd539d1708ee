import pg from 'pg';
import { z } from 'zod';
import type { ManagedCluster } from '../../../../shared/contract/cluster.ts';
import { pooledRoles } from '../../../../shared/domain/features.ts';
import { poolerLabels } from '../../../../shared/domain/pooler/settings.ts';
import { postgresPort } from '../../../../shared/domain/services/names.ts';
import { ident } from '../../../../shared/domain/sql.ts';
import { allFinished } from '../../../../shared/kube/children.ts';
import { resources } from '../../../../shared/kube/resources.ts';
import { connect, hangUp, type Login } from '../../../../shared/postgres/connect.ts';
import type { Session } from '../../../../shared/postgres/session.ts';
import { messageOf } from '../../../../shared/runtime/retry.ts';
import type { JobContext } from '../../job.ts';
import { listDatabases } from '../../sql/each-database.ts';
import { readOwnLogin } from './users.ts';

/** `id` came with KILL_CLIENT, in PgBouncer 1.24. */
const clientsSchema = z.array(z.object({ user: z.string(), database: z.string(), id: z.coerce.number().optional() }));

const consoleDatabase = 'pgbouncer';

interface Targets {
  logins: readonly string[];
  /** All that the server has. */
  databases: readonly string[];
}

/** Sends a console command that may find its work done. */
async function sendUnless(admin: pg.Client, command: string, needless: RegExp): Promise<void> {
  await admin.query(command).catch((error) => {
    if (!(error instanceof pg.DatabaseError && needless.test(error.message))) throw error;
  });
}

async function endClients(admin: pg.Client, { logins, databases }: Targets): Promise<void> {
  const all = clientsSchema.parse((await admin.query('SHOW CLIENTS')).rows);
  const clients = all.filter(({ user, database }) => logins.includes(user) && database !== consoleDatabase);
  if (all.every(({ id }) => id !== undefined)) {
    for (const { id } of clients) await sendUnless(admin, `KILL_CLIENT ${id}`, /not found/);
    return;
  }

  // An older PgBouncer can only drop all clients of a database, and holds new ones until it is resumed. A run may have
  // died in between, and SHOW DATABASES omits a database without clients, so all of them are resumed.
  const used = new Set(clients.map(({ database }) => database));
  for (const database of new Set([...used, ...databases])) {
    if (used.has(database)) await admin.query(`KILL ${ident(database)}`);
    await sendUnless(admin, `RESUME ${ident(database)}`, /is not paused|no such database/);
  }
}

async function endClientsAt(address: string, own: Login, targets: Targets): Promise<void> {
  const admin = await connect({ host: address, address, port: postgresPort, sslMode: 'require' }, own, consoleDatabase);
  try {
    await endClients(admin, targets);
  } finally {
    hangUp(admin);
  }
}

async function listPoolerPods({ cluster, config, kube }: JobContext<ManagedCluster>) {
  const selections = pooledRoles(cluster).map((role) => poolerLabels(cluster, config, role).selecting);
  return (
    await Promise.all(selections.map((labels) => kube.list(resources.Pod, { namespace: cluster.namespace, labels })))
  ).flat();
}

/**
 * Disconnects the poolers' clients that logged in as one of `logins`. Ending their server connections is not enough:
 * PgBouncer keeps an idle client, and would serve it with the password of the next client that logs in.
 */
export async function endPooledClients(
  context: JobContext,
  session: Session,
  logins: readonly string[],
): Promise<void> {
  const { cluster, kube, perform } = context;
  if (cluster.kind !== 'postgresql' || pooledRoles(cluster).length === 0 || logins.length === 0) return;
  const managed = { ...context, cluster };
  const [own, pods, databases] = await Promise.all([
    readOwnLogin(managed),
    listPoolerPods(managed),
    listDatabases(session),
  ]);
  const targets = { logins, databases: databases.map(({ name }) => name) };
  await allFinished(
    pods.map(async ({ metadata, status }) => {
      const address = status?.podIP;
      if (!address || status.phase !== 'Running') return;
      const effect = { action: 'disconnect clients of', kind: 'Pod', name: metadata.name, detail: logins.join(', ') };
      try {
        if (!own) throw new Error("the pooler's Secret is missing");
        await perform(effect, () => endClientsAt(address, own, targets));
      } catch (error) {
        // A pod that is stopping, or that has an older password, cannot be asked. Its Deployment replaces it.
        const detail = `it may hold clients of a revoked login: ${messageOf(error)}`;
        await perform({ action: 'delete', kind: 'Pod', name: metadata.name, detail, event: 'PoolerPodDeleted' }, () =>
          kube.delete(resources.Pod, metadata, { gracePeriodSeconds: 1 }),
        );
      }
    }),
  );
}
