import pLimit from 'p-limit';
import { parseCluster } from '../../../shared/contract/cluster.ts';
import { childMarkers, secretMarkers } from '../../../shared/contract/markers.ts';
import type { Live, Secret } from '../../../shared/contract/objects.ts';
import { ownerKey } from '../../../shared/domain/apply-plan.ts';
import type { Holding } from '../../../shared/domain/credentials/credential.ts';
import { credentialIn, holdingOf } from '../../../shared/domain/credentials/holding.ts';
import { annotationOf } from '../../../shared/domain/credentials/secret.ts';
import { desiredRoles } from '../../../shared/domain/roles/desired.ts';
import type { SecretKey, User } from '../../../shared/domain/roles/model.ts';
import { hasStatus, unless } from '../../../shared/kube/errors.ts';
import { resources } from '../../../shared/kube/resources.ts';
import type { JobContext } from '../job.ts';
import { copyRefusal, needsConsent } from './copies.ts';
import { aboutRole, type Finding } from './findings.ts';

export const requestsAtOnce = 16;
/** With more Secrets to look for, one list of the namespace's names is cheaper than asking for each. */
const manyUnknown = 40;

export interface SecretsRead {
  holdings: Holding[];
  /** Secrets that pgherd wrote for a role, and that lie where none of the given users' belongs. */
  strays: Live<Secret>[];
  findings: Finding[];
}

export const keyOf = ({ namespace, name }: SecretKey) => `${namespace}/${name}`;

export function aboutSecret(user: User, reason: string, problem: string, extras?: Partial<Finding>): Finding {
  return aboutRole(user.name, reason, `the Secret ${keyOf(user.credential.secret)} ${problem}`, extras);
}

async function listOwn({ kube, cluster, config }: JobContext): Promise<Live<Secret>[]> {
  const labels = { [childMarkers.cluster]: cluster.uid };
  // A namespaced installation may not list everywhere. It asks for its Secrets elsewhere by name.
  const everywhere =
    config.enable_cross_namespace_secret && (await unless([403], kube.list(resources.Secret, { labels })));
  const listed = everywhere || (await kube.list(resources.Secret, { namespace: cluster.namespace, labels }));
  return listed.filter((secret) => annotationOf(secret, childMarkers.owner) === ownerKey(cluster));
}

/** Zalando's labels name a cluster but not its namespace, so a namesake elsewhere could be the Secret's real owner. */
async function rivalFor({ kube, cluster, config }: JobContext, secret: SecretKey): Promise<string | undefined> {
  const namesakes = { fields: `metadata.name=${cluster.name}` };
  const resource = resources[cluster.kind];
  const manifests =
    (await unless([403], kube.list(resource, namesakes))) ??
    (await kube.list(resource, { ...namesakes, namespace: secret.namespace }));
  const rival = manifests.find((manifest) => {
    if (manifest.metadata.uid === cluster.uid) return false;
    const parsed = parseCluster({ ...manifest, kind: cluster.kind });
    if (!parsed.ok) return true;
    const claims = desiredRoles(parsed.cluster, config).roles.flatMap(({ credential }) => credential?.secret ?? []);
    return claims.some((claim) => keyOf(claim) === keyOf(secret));
  });
  return rival && ownerKey({ ...rival.metadata, kind: cluster.kind });
}

/** Reads the users' Secrets: those that pgherd has labelled in one list, any others by name. */
export async function readSecrets(context: JobContext, users: readonly User[]): Promise<SecretsRead> {
  const { kube, cluster } = context;
  const own = new Map((await listOwn(context)).map((secret) => [keyOf(secret.metadata), secret]));
  const wanted = new Set(users.map(({ credential }) => keyOf(credential.secret)));
  const strays = [...own.values()].filter(
    (secret) => annotationOf(secret, secretMarkers.role) && !wanted.has(keyOf(secret.metadata)),
  );
  const formerSecrets = new Map(
    strays
      .filter((secret) => !annotationOf(secret, childMarkers.adopted))
      .map((secret) => [annotationOf(secret, secretMarkers.role), secret]),
  );
  const unknown = [...wanted].filter((key) => !own.has(key)).length;
  const listing = { namespace: cluster.namespace, metadataOnly: true };
  const listed = unknown > manyUnknown ? await kube.list(resources.Secret, listing) : undefined;
  const names = listed && new Set(listed.map(({ metadata }) => metadata.name));

  async function read(user: User): Promise<Holding | Finding> {
    const key = user.credential.secret;
    const elsewhere = key.namespace !== cluster.namespace;
    const refusal = needsConsent(context, user) && (await copyRefusal(context, key.namespace));
    if (refusal) return aboutSecret(user, 'SecretRefused', `cannot have its own name, keys or metadata: ${refusal}`);
    const absent = !elsewhere && names?.has(key.name) === false;
    const live = own.get(keyOf(key)) ?? (absent ? undefined : await kube.get(resources.Secret, key));
    const holding = holdingOf(context, user, live);
    if ('problem' in holding) return aboutSecret(user, 'SecretRefused', holding.problem);
    const rival = elsewhere && live && !annotationOf(live, childMarkers.owner) && (await rivalFor(context, key));
    if (rival) return aboutSecret(user, 'SecretRefused', `may belong to ${rival}`);
    if (live || holding.keptBy) return holding;
    return { ...holding, published: credentialIn(formerSecrets.get(user.name), user) };
  }

  const results = await pLimit(requestsAtOnce).map(users, (user) =>
    read(user).catch((error) => {
      if (!hasStatus(error, 403)) throw error;
      return aboutSecret(user, 'Forbidden', `cannot be read: ${error.message}`);
    }),
  );
  return {
    holdings: results.filter((result) => 'user' in result),
    findings: results.filter((result) => 'reason' in result),
    strays,
  };
}

/** Users whose supplier has not delivered. The watch on `existingSecret` tells when it does. */
export function awaitedSecrets(holdings: readonly Holding[]): Finding[] {
  return holdings.flatMap(({ user, live, published, keptBy }) => {
    if (!keptBy || published) return [];
    const { source } = user.credential;
    const key = source.type === 'existing' ? source.passwordKey : 'password';
    const problem = live ? `has no value under the key ${key} yet` : 'does not exist yet';
    return [aboutSecret(user, 'AwaitingSecret', problem, { waiting: true, final: source.type === 'existing' })];
  });
}
