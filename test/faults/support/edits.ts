import { randomUUID } from 'node:crypto';
import { unless } from '../../../shared/kube/errors.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { decodeSecret } from '../../support/test-cluster.ts';
import type { Random } from './random.ts';
import { inheritedKey, insist, type Tenant } from './tenant.ts';

type Edit = (tenant: Tenant, random: Random) => Promise<unknown>;

export const serviceKey = 'example.com/service';
export const podKey = 'example.com/pod';

const fresh = () => randomUUID().slice(0, 8);
const secretKey = (tenant: Tenant, user: string) => ({ ...tenant.key, name: tenant.secretName(user) });

export const annotateService = (tenant: Tenant) => tenant.edit({ serviceAnnotations: { [serviceKey]: fresh() } });
export const annotateAll = (tenant: Tenant) => tenant.annotate({ [inheritedKey]: fresh() });

export async function toggleUser(tenant: Tenant, user: string) {
  tenant.excused.add(user);
  await tenant.edit({ users: { [user]: tenant.users.includes(user) ? null : [] } });
}

export async function rotate(tenant: Tenant, user: string, { revoke = false } = {}) {
  const secret = await insist(() => tenant.stack.kube.get(resources.Secret, secretKey(tenant, user)));
  if (secret) tenant.outdated.set(user, decodeSecret(secret).password);
  await tenant.annotate({ [`rotate.pgherd.io/${user}`]: revoke ? `revoke-${fresh()}` : fresh() });
}

export function deleteSecret(tenant: Tenant, user: string) {
  return deleteChild(tenant, resources.Secret, secretKey(tenant, user));
}

export function deleteChild({ stack: { kube }, key }: Tenant, resource, childKey = key) {
  return insist(async () => {
    const child = await kube.get(resource, childKey);
    if (child) await kube.delete(resource, child.metadata);
  });
}

async function tamperWithService(tenant: Tenant) {
  const patch = { spec: { ports: [{ name: 'postgresql', port: 1, targetPort: 1 }] } };
  await insist(() => unless([404], tenant.stack.kube.patch(resources.Service, tenant.key, patch)));
}

const anyRotating = (tenant: Tenant, random: Random) => tenant.role(random.pick(['dated', 'fixed']));

const common: Edit[] = [
  annotateService,
  annotateAll,
  (tenant, random) => toggleUser(tenant, tenant.role(`extra${random.pick(['a', 'b', 'c'])}`)),
];

/** Changes to the manifest. */
const edits: Record<Tenant['kind'], Edit[]> = {
  ExternalPostgres: [
    ...common,
    (tenant, random) => rotate(tenant, anyRotating(tenant, random)),
    (tenant, random) => rotate(tenant, anyRotating(tenant, random), { revoke: true }),
    (tenant) => {
      const user = tenant.role('fixed');
      return tenant.edit({ users: { [user]: tenant.spec.users[user].length > 0 ? [] : ['createdb'] } });
    },
    (tenant, random) =>
      tenant.edit({ userOptions: { [tenant.role('fixed')]: { connectionLimit: 100 + random.below(1_000_000) } } }),
  ],
  postgresql: [
    ...common,
    (tenant) => tenant.edit({ podAnnotations: { [podKey]: fresh() } }),
    (tenant) => tenant.edit({ enableLogicalBackup: !tenant.spec.enableLogicalBackup }),
  ],
};

/** Changes to the children, which pgherd has to undo. */
const damage: Record<Tenant['kind'], Edit[]> = {
  ExternalPostgres: [
    tamperWithService,
    (tenant) => deleteChild(tenant, resources.Service),
    (tenant, random) => deleteSecret(tenant, anyRotating(tenant, random)),
  ],
  postgresql: [
    tamperWithService,
    (tenant) => deleteChild(tenant, resources.Service),
    (tenant) => deleteChild(tenant, resources.StatefulSet),
  ],
};

export const editAtRandom: Edit = (tenant, random) => random.pick(edits[tenant.kind])(tenant, random);
export const damageAtRandom: Edit = (tenant, random) => random.pick(damage[tenant.kind])(tenant, random);
