import type { ManagedCluster } from '../../../shared/contract/cluster.ts';
import { secretNameOf } from '../../../shared/domain/credentials/names.ts';
import { type Outcome, stalled, waiting } from '../../../shared/domain/outcome.ts';
import { secretValue } from '../../../shared/domain/secret-data.ts';
import { resources } from '../../../shared/kube/resources.ts';
import type { Primary } from '../../../shared/patroni/primary.ts';
import { ConnectError } from '../../../shared/postgres/connect.ts';
import { Server } from '../../../shared/postgres/server.ts';
import type { JobContext } from '../job.ts';
import { primaryOf, remoteTimeoutMs } from '../remote.ts';
import { externalServer } from './external-server.ts';

/** `primary` is set on a cluster that pgherd runs. */
export type ServerWork = (server: Server, primary?: Primary) => Promise<Outcome>;

async function withPrimary(context: JobContext<ManagedCluster>, work: ServerWork): Promise<Outcome> {
  const { kube, cluster, config } = context;
  const username = config.super_username;
  const [primary, secret] = await Promise.all([
    primaryOf(context),
    kube.get(resources.Secret, { namespace: cluster.namespace, name: secretNameOf(cluster, config, username) }),
  ]);
  if (!primary) return waiting('NoPrimary', 'no pod serves as primary yet');
  // Pods make their own certificates, so there is no authority to check them against.
  const endpoint = { host: primary.host, address: primary.host, port: primary.port, sslMode: 'require' } as const;
  const connectTimeoutMs = context.remote && remoteTimeoutMs;
  const admin = { username, password: secretValue(secret, 'password') ?? '' };
  // In strict synchronous mode a commit would wait for a replica. What a failover loses is repaired after it.
  return work(
    new Server({ ...endpoint, connectTimeoutMs }, admin, 'postgres', { synchronous_commit: 'local' }),
    primary,
  );
}

/** Gives `work` the cluster's server, and turns the ways of not reaching it into outcomes. See `whyNoSql` first. */
export async function withServer(context: JobContext, work: ServerWork): Promise<Outcome> {
  const { cluster, remote, dryRun } = context;
  const guarded: ServerWork = (server, primary) => work(dryRun ? server.readOnly() : server, primary);
  const attempt = async () =>
    cluster.kind === 'postgresql'
      ? withPrimary({ ...context, cluster }, guarded)
      : guarded(await externalServer({ ...context, cluster }));
  try {
    return await (remote ? remote.trySql(attempt) : attempt());
  } catch (error) {
    if (!(error instanceof ConnectError)) throw error;
    const needsPerson = cluster.kind === 'ExternalPostgres' && error.reason === 'AuthenticationFailed';
    return (needsPerson ? stalled : waiting)(error.reason, error.message);
  }
}
