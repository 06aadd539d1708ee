import type { ExternalCluster } from '../../../shared/contract/cluster.ts';
import { addressRefusal } from '../../../shared/domain/allowed-hosts.ts';
import { Stalled } from '../../../shared/domain/outcome.ts';
import { secretValue } from '../../../shared/domain/secret-data.ts';
import { textProblem } from '../../../shared/domain/sql-names.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { resolveHost } from '../../../shared/postgres/resolve.ts';
import { Server } from '../../../shared/postgres/server.ts';
import type { JobContext } from '../job.ts';

type Context = JobContext<ExternalCluster>;

/** Reads a Secret that `spec.server` names, and returns the function that demands a key of it. */
async function readKeys({ kube, cluster }: Context, field: string, name: string) {
  const secret = await kube.get(resources.Secret, { namespace: cluster.namespace, name });
  if (!secret) throw new Stalled('SecretMissing', `spec.server.${field}: there is no Secret ${name} in this namespace`);
  return (key: string): string => {
    const value = secretValue(secret, key);
    const problem = value ? textProblem(value) : 'is missing or empty';
    if (value && !problem) return value;
    throw new Stalled('SecretInvalid', `spec.server.${field}: the key ${key} of the Secret ${name} ${problem}`);
  };
}

async function allowedAddress({ cluster, config }: Context): Promise<string> {
  const { host } = cluster.spec.server;
  const addresses = await resolveHost(host).catch((error: Error) => {
    throw new Stalled('ServerUnreachable', `cannot resolve ${host}: ${error.message}`);
  });
  const refusals = addresses.map((address) => addressRefusal(host, address, config.external_allowed_hosts));
  const address = addresses[refusals.indexOf(undefined)];
  if (address === undefined) throw new Stalled('HostNotAllowed', `spec.server.host: ${refusals.join('; ')}`);
  return address;
}

export async function externalServer(context: Context): Promise<Server> {
  const { host, port, sslMode, adminSecret, caSecret, database } = context.cluster.spec.server;
  const databaseProblem = textProblem(database);
  if (databaseProblem) throw new Stalled('InvalidServer', `spec.server.database ${databaseProblem}`);
  const [address, admin, authority] = await Promise.all([
    allowedAddress(context),
    readKeys(context, 'adminSecret', adminSecret),
    caSecret === undefined ? undefined : readKeys(context, 'caSecret', caSecret),
  ]);
  const endpoint = { host, address, port, sslMode, ca: authority?.('ca.crt') };
  return new Server(endpoint, { username: admin('username'), password: admin('password') }, database);
}
