import { createHmac } from 'node:crypto';
import type { Cluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import { childMarkers, secretMarkers } from '../../contract/markers.ts';
import type { Desired, Live, Secret } from '../../contract/objects.ts';
import { baseLabels, childMetadata } from '../child-metadata.ts';
import type { User } from '../roles/model.ts';
import { encodeData, secretValue } from '../secret-data.ts';
import { serviceName } from '../services/names.ts';
import { timestamp } from '../status.ts';
import { connectionDetails, maintenanceDatabase } from './connection.ts';
import type { Credential, Holding } from './credential.ts';
import { renderTemplate } from './template.ts';

export interface Setting {
  cluster: Cluster;
  config: Config;
}

export const poolerApplication = 'db-connection-pooler';

export const annotationOf = (secret: Secret | undefined, key: string) => secret?.metadata?.annotations?.[key];

/** The namespaces that may hold a copy of the Secret. */
export const copiesOf = (secret: Secret | undefined) => annotationOf(secret, secretMarkers.copies)?.split(',') ?? [];

/** Whether the Secret has the labels that Zalando's operator gives to those of this cluster. */
export function hasClusterLabels({ cluster, config }: Setting, secret: Secret): boolean {
  const { application: _differsForThePooler, ...labels } = baseLabels(cluster, config);
  return Object.entries(labels).every(([key, value]) => secret.metadata?.labels?.[key] === value);
}

function isSupplied(setting: Setting, live: Secret): boolean {
  if (annotationOf(live, childMarkers.adopted)) return true;
  if (annotationOf(live, childMarkers.owner)) return false;
  return (
    !live.metadata?.managedFields?.some(({ manager }) => manager === 'postgres-operator') ||
    !hasClusterLabels(setting, live)
  );
}

/** Changes with the password. It is shown on pods, whose readers do not know the key. */
export function passwordDigest(live: Live<Secret>, password: string): string {
  return createHmac('sha256', live.metadata.uid).update(password).digest('hex').slice(0, 16);
}

export function passwordRevision(live: Live<Secret> | undefined, password: string, now: Date): string | undefined {
  return live && `${timestamp(now)}/${passwordDigest(live, password)}`;
}

/** The present choice stands while it fits, so that a further database does not move an application. */
function databaseOf(cluster: Cluster, user: User, live: Secret | undefined): string {
  const { databases } = user.credential;
  const present = annotationOf(live, secretMarkers.database);
  return present && databases.includes(present) ? present : (databases[0] ?? maintenanceDatabase(cluster));
}

function metadataOf({ cluster, config }: Setting, user: User, namespace: string, markers: Record<string, unknown>) {
  const { secret, labels, annotations } = user.credential;
  const pooler = { application: poolerApplication, 'connection-pooler': serviceName(cluster, 'masterPooler') };
  const metadata = childMetadata(cluster, config, { name: secret.name, namespace, outlivesManifest: true });
  const stated = Object.entries(markers).flatMap(([key, value]) => (value ? [[key, String(value)]] : []));
  return {
    ...metadata,
    labels: { ...metadata.labels, ...labels, ...(user.origin === 'pooler' && pooler) },
    annotations: { ...metadata.annotations, ...annotations, ...Object.fromEntries(stated) },
  };
}

export interface SecretNotes {
  /** Replaces the list of namespaces that may hold a copy. */
  copies?: string[];
  /** Tells the pods that a system password has changed. */
  revision?: string;
}

/** A user's Secret, holding `credential`. One that pgherd did not create gets no connection details. */
export function buildSecret(
  setting: Setting,
  { user, live }: Holding,
  credential: Credential,
  { copies = copiesOf(live), revision = annotationOf(live, childMarkers.passwordChanged) }: SecretNotes = {},
): Desired<Secret> {
  const dbname = databaseOf(setting.cluster, user, live);
  const detailed = !live || annotationOf(live, secretMarkers.details) !== undefined;
  const { keys, values } = connectionDetails(setting.cluster, setting.config, credential, dbname);
  const templated = Object.entries(user.credential.keys).map(([key, text]) => [key, renderTemplate(text, values)]);
  const { username, password, nextRotation } = credential;
  const impliesUsername = live && username === user.name && secretValue(live, 'username') === undefined;
  return {
    metadata: metadataOf(setting, user, user.credential.secret.namespace, {
      [secretMarkers.role]: user.name,
      [secretMarkers.details]: detailed,
      [secretMarkers.database]: (detailed || templated.length > 0) && dbname,
      [secretMarkers.rotatedAt]: credential.rotatedAt,
      [secretMarkers.request]: credential.request,
      [secretMarkers.revoked]: credential.revoked,
      [secretMarkers.copies]: copies.toSorted().join(','),
      [childMarkers.passwordChanged]: revision,
      [childMarkers.adopted]: live && isSupplied(setting, live),
    }),
    type: live?.type ?? 'Opaque',
    data: encodeData({
      ...(detailed && keys),
      ...Object.fromEntries(templated),
      username: impliesUsername ? undefined : username,
      password,
      nextRotation,
    }),
  };
}

export function buildCopy(setting: Setting, user: User, original: Desired<Secret>, namespace: string): Desired<Secret> {
  const copyOf = `${original.metadata.namespace}/${original.metadata.name}`;
  const metadata = metadataOf(setting, user, namespace, { [secretMarkers.copyOf]: copyOf });
  return { metadata, type: 'Opaque', data: original.data };
}
