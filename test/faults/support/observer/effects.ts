import { decodeSecret } from '../../../support/test-cluster.ts';
import { podKey, serviceKey } from '../edits.ts';
import { inheritedKey, type Tenant } from '../tenant.ts';
import type { Snapshot } from './snapshot.ts';

type Comparison = [what: string, found: unknown, wanted: unknown];

/** What the tenant has asked for and the servers do not show. */
export function missingEffects(tenant: Tenant, snapshot: Snapshot): string[] {
  const comparisons = tenant.cluster ? [...ofLiving(tenant, snapshot)] : ofDeleted(tenant, snapshot);
  return comparisons
    .filter(([, found, wanted]) => found !== wanted)
    .map(([what, found, wanted]) => `${what} is ${found} instead of ${wanted}`);
}

/** Empty once the manifest says that all is done. */
export function unfinishedConditions({ metadata, status }): string[] {
  if (status?.observedGeneration !== metadata.generation) return [`generation ${metadata.generation} is not observed`];
  return status.conditions
    .filter(({ type, status }) => status !== 'True' || !type.endsWith('Ready'))
    .map(({ type, status, reason, message }) => `${type}=${status} (${reason}: ${message})`);
}

function ofDeleted({ kind, name }: Tenant, snapshot: Snapshot): Comparison[] {
  const names = [name, `${name}-repl`, `${name}-pooler`, `logical-backup-${name}`];
  return [kind, 'Service', 'StatefulSet', 'Deployment', 'CronJob'].map((gone) => [
    `the presence of its ${gone}`,
    names.some((object) => snapshot[gone].has(object)),
    false,
  ]);
}

function* ofLiving(tenant: Tenant, snapshot: Snapshot): Generator<Comparison> {
  const { kind, name, spec, annotations } = tenant;
  const manifest = snapshot[kind].get(name);
  yield ['what is unfinished', manifest && unfinishedConditions(manifest).join(', '), ''];
  yield ['the number of finalizers', manifest?.metadata.finalizers?.length, 1];

  const service = snapshot.Service.get(name);
  yield ["the Service's port", service?.spec.ports.map(({ port }) => port).join(), String(spec.server?.port ?? 5432)];
  yield ["the Service's annotation", service?.metadata.annotations[serviceKey], spec.serviceAnnotations?.[serviceKey]];

  const secrets = tenant.users.map((user) => [`the Secret of ${user}`, snapshot.Secret.get(tenant.secretName(user))]);
  for (const [what, child] of [['the Service', service], ...secrets]) {
    yield [`the manifest of ${what}`, child?.metadata.labels['pgherd.io/cluster-uid'], tenant.cluster?.uid];
    yield [`the inherited annotation of ${what}`, child?.metadata.annotations[inheritedKey], annotations[inheritedKey]];
  }
  yield* kind === 'postgresql' ? ofWorkload(tenant, snapshot) : ofServer(tenant, snapshot);
}

function* ofWorkload({ name, spec }: Tenant, snapshot: Snapshot): Generator<Comparison> {
  const template = snapshot.StatefulSet.get(name)?.spec.template;
  yield ['the presence of the StatefulSet', template !== undefined, true];
  yield ["the pods' annotation", template?.metadata.annotations?.[podKey], spec.podAnnotations?.[podKey]];
  yield ['the presence of the CronJob', snapshot.CronJob.has(`logical-backup-${name}`), !!spec.enableLogicalBackup];
  yield ['the presence of the pooler', snapshot.Deployment.has(`${name}-pooler`), !!spec.enableConnectionPooler];
}

function* ofServer(tenant: Tenant, snapshot: Snapshot): Generator<Comparison> {
  const { spec } = tenant;
  const { metadata, status } = snapshot.ExternalPostgres.get(tenant.name) ?? {};
  for (const user of tenant.known) {
    const role = snapshot.roles.get(user);
    if (!tenant.users.includes(user)) {
      yield [`the login of the removed ${user}`, role?.usable ?? false, false];
      continue;
    }
    yield [`CREATEDB of ${user}`, role?.createdb, spec.users[user].includes('createdb')];
    yield [`the limit of ${user}`, role?.connectionLimit, spec.userOptions?.[user]?.connectionLimit ?? -1];
    const { password } = decodeSecret(snapshot.Secret.get(tenant.secretName(user)));
    yield [`the password of ${user}`, password === tenant.outdated.get(user) ? 'the old one' : 'new', 'new'];
    // A new password may be the work of an earlier request.
    const answered = status?.users?.find(({ name }) => name === user)?.request?.value;
    yield [`the last request done for ${user}`, answered, metadata?.annotations?.[`rotate.pgherd.io/${user}`]];
    for (const namespace of spec.userOptions?.[user]?.secret?.copyTo ?? []) {
      const copy = decodeSecret(snapshot.secretsIn.get(namespace).get(tenant.secretName(user)));
      yield [`the copy for ${user}`, password && copy.password === password ? 'current' : 'behind', 'current'];
    }
  }
  for (const [database, owner] of Object.entries(spec.databases ?? {})) {
    yield [`the owner of ${database}`, snapshot.databaseOwners.get(database), owner];
  }
  for (const [database, { schemas = {}, extensions = {} }] of Object.entries(spec.preparedDatabases ?? {})) {
    const { schemaOwners, extensionSchemas } = snapshot.contents.get(database) ?? {};
    yield [`the owner of ${database}`, snapshot.databaseOwners.get(database), `${database}_owner`];
    for (const schema of Object.keys(schemas))
      yield [`the owner of the schema ${schema}`, schemaOwners?.[schema], `${database}_${schema}_owner`];
    for (const [extension, schema] of Object.entries(extensions))
      yield [`the schema of the extension ${extension}`, extensionSchemas?.[extension], schema];
  }
}
