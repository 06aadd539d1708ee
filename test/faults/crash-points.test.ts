import { test } from 'vitest';
import { resources } from '../../shared/kube/resources.ts';
import { isCertain, type Story, startTheatre } from './support/crashes.ts';
import { annotateAll, deleteSecret, rotate, toggleUser } from './support/edits.ts';
import { externalTenant, managedTenant } from './support/tenant.ts';

/** The writes that come and go from run to run take most of the time, so they are played only on request. */
const allPoints = process.env.CRASHES === 'all';

const everyFeature = { enableConnectionPooler: true, enableLogicalBackup: true };

const credentialStories: Story[] = [
  {
    name: 'a new server with users and a database',
    tenant: (stack, name) => externalTenant(stack, name, { databases: { [name]: `${name}_fixed` } }),
  },
  { name: 'a dated rotation', tenant: externalTenant, change: (tenant) => rotate(tenant, tenant.role('dated')) },
  { name: 'a rotation in place', tenant: externalTenant, change: (tenant) => rotate(tenant, tenant.role('fixed')) },
  {
    name: 'a revocation',
    tenant: externalTenant,
    change: (tenant) => rotate(tenant, tenant.role('dated'), { revoke: true }),
  },
  {
    name: 'a lost Secret',
    tenant: externalTenant,
    change: (tenant) => deleteSecret(tenant, tenant.role('fixed')),
    leavesStatus: true,
  },
  {
    name: 'a dropped user',
    tenant: (stack, name) => externalTenant(stack, name, { userDefaults: { onRemoval: 'drop' } }),
    prepare: (tenant) => rotate(tenant, tenant.role('dated')),
    change: (tenant) => toggleUser(tenant, tenant.role('dated')),
  },
];

const copied = (stack, name: string) => ({
  userOptions: { [`${name}_fixed`]: { secret: { copyTo: [stack.namespaces.apps] } } },
});

const additionStories: Story[] = [
  { name: 'an added user', tenant: externalTenant, change: (tenant) => toggleUser(tenant, tenant.role('added')) },
  { name: 'a new copy', tenant: externalTenant, change: (tenant) => tenant.edit(copied(tenant.stack, tenant.name)) },
  {
    name: 'a rotation of a copied Secret',
    tenant: (stack, name) => externalTenant(stack, name, copied(stack, name)),
    change: (tenant) => rotate(tenant, tenant.role('fixed')),
  },
  {
    name: 'a prepared database with a schema and an extension',
    tenant: externalTenant,
    change: (tenant) =>
      tenant.edit({
        preparedDatabases: { [tenant.name]: { schemas: { sales: {} }, extensions: { citext: 'sales' } } },
      }),
  },
];

const objectStories: Story[] = [
  {
    name: 'a new cluster with a pooler and backups',
    tenant: (stack, name) => managedTenant(stack, name, everyFeature),
  },
  { name: 'an inherited annotation', tenant: externalTenant, change: annotateAll, leavesStatus: true },
  {
    name: 'features switched off',
    tenant: (stack, name) => managedTenant(stack, name, everyFeature),
    change: (tenant) => tenant.edit({ enableConnectionPooler: false, enableLogicalBackup: false }),
  },
  {
    name: 'a deletion',
    tenant: (stack, name) => managedTenant(stack, name, everyFeature),
    change: (tenant) => tenant.delete(),
    leavesStatus: true,
  },
];

test.concurrent.for([
  { name: 'credentials', stories: credentialStories, mustReach: ['POST secrets #1', 'SQL ALTER ROLE #1'] },
  { name: 'additions', stories: additionStories, mustReach: ['SQL CREATE DATABASE #1', 'SQL ALTER DEFAULT #1'] },
  { name: 'objects', stories: objectStories, mustReach: ['PATCH statefulsets/victim #1', 'Redis record deletion #1'] },
])('a crash after any write of the jobs for $name is made good', async ({ stories, mustReach }, context) => {
  const { stack, play } = await startTheatre(context);
  const rehearsals = await play(stories.map((story) => ({ story })));
  const crashes = rehearsals.flatMap(({ story, victim }) => victim.writes.map((point) => ({ story, point })));
  const parts = await play(crashes.filter(({ story, point }) => allPoints || isCertain(story, point)));
  const certain = parts.filter(({ story, victim }) => isCertain(story, victim.point));
  const missedOf = (some: typeof parts) =>
    some.filter(({ victim }) => !victim.stopped).map(({ story, victim }) => `${story.name}: ${victim.point}`);
  const missed = missedOf(parts);
  const reached = parts.length - missed.length;
  console.log(`${reached} of ${parts.length} crash points reached, ${certain.length} required. Not reached:`, missed);

  context.expect(await stack.observer.atRest({ reconcile: true })).toEqual([]);
  context.expect(missedOf(certain)).toEqual([]);
  // A gate that has gone blind to one of the servers would leave nothing to miss.
  context
    .expect(parts.filter(({ victim }) => victim.stopped).map(({ victim }) => victim.point))
    .toEqual(context.expect.arrayContaining(mustReach));
  for (const { tenant } of parts.filter(({ tenant }) => !tenant.cluster)) {
    const key = { ...tenant.key, name: tenant.secretName('postgres') };
    context.expect(await stack.kube.get(resources.Secret, key), 'a deleted cluster keeps its Secrets').toBeDefined();
  }
});
