import { isIP } from 'node:net';
import type { Cluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import { pooledRoles } from '../features.ts';
import { type ServiceSlot, serviceName, servicePort } from '../services/names.ts';
import type { Credential } from './credential.ts';
import { type TemplateValues, urlEncode } from './template.ts';

interface Address {
  host: string;
  port: number;
}

/** An external server goes by its real name, which is the one on its certificate. */
function addressOf(cluster: Cluster, config: Config, slot: ServiceSlot): Address {
  if (cluster.kind === 'ExternalPostgres') return cluster.spec.server;
  const host = `${serviceName(cluster, slot)}.${cluster.namespace}.svc.${config.cluster_domain}`;
  return { host, port: servicePort(cluster, slot) };
}

function urisOf({ host, port }: Address, credential: Credential, dbname: string, sslmode: string) {
  const [user, password] = [urlEncode(credential.username), urlEncode(credential.password)];
  const location = `${isIP(host) === 6 ? `[${host}]` : host}:${port}/${urlEncode(dbname)}`;
  return {
    uri: `postgresql://${user}:${password}@${location}?sslmode=${sslmode}`,
    jdbcUri: `jdbc:postgresql://${location}?user=${user}&password=${password}&sslmode=${sslmode}`,
  };
}

export function maintenanceDatabase(cluster: Cluster): string {
  return cluster.kind === 'ExternalPostgres' ? cluster.spec.server.database : 'postgres';
}

/** The keys that a new Secret has beside its credential, and all values that templates can use. */
export function connectionDetails(cluster: Cluster, config: Config, credential: Credential, dbname: string) {
  const sslmode = cluster.kind === 'ExternalPostgres' ? cluster.spec.server.sslMode : 'require';
  const keysFor = (slot: ServiceSlot, prefix: string) => {
    const address = addressOf(cluster, config, slot);
    const { uri, jdbcUri } = urisOf(address, credential, dbname, sslmode);
    const keys = { host: address.host, port: String(address.port), uri, 'jdbc-uri': jdbcUri };
    return Object.fromEntries(Object.entries(keys).map(([key, value]) => [prefix + key, value]));
  };
  const pooled = pooledRoles(cluster).includes('master');
  const keys = { ...keysFor('master', ''), dbname, ...(pooled && keysFor('masterPooler', 'pooler-')) };
  const { username, password } = credential;
  const replicaHost = addressOf(cluster, config, 'replica').host;
  const values: TemplateValues = { ...keys, username, password, sslmode, 'replica-host': replicaHost };
  return { keys, values };
}
