import { test } from 'vitest';
import { resources } from '../../shared/kube/resources.ts';
import { type Story, startTheatre } from './support/crashes.ts';
import { annotateAll, deleteSecret, rotate, toggleUser } from './support/edits.ts';
import { externalTenant, managedTenant } from './support/tenant.ts';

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
  { name: 'a lost Secret', tenant: externalTenant, change: (tenant) => deleteSecret(tenant, tenant.role('fixed')) },
  {
    name: 'a dropped user',
    tenant: (stack, name) => externalTenant(stack, name, { userDefaults: { onRemoval: 'drop' } }),
    change: (tenant) => toggleUser(tenant, tenant.role('fixed')),
  },
];

const objectStories: Story[] = [
  {
    name: 'a new cluster with a pooler and backups',
    tenant: (stack, name) => managedTenant(stack, name, everyFeature),
  },
  { name: 'an inherited annotation', tenant: externalTenant, change: annotateAll },
  {
    name: 'features switched off',
    tenant: (stack, name) => managedTenant(stack, name, everyFeature),
    change: (tenant) => tenant.edit({ enableConnectionPooler: false, enableLogicalBackup: false }),
  },
  {
    name: 'a deletion',
    tenant: (stack, name) => managedTenant(stack, name, everyFeature),
    change: (tenant) => tenant.delete(),
  },
];

test.concurrent.for([
  { name: 'credentials', stories: credentialStories, mustReach: ['POST secrets #1', 'SQL ALTER ROLE #1'] },
  { name: 'objects', stories: objectStories, mustReach: ['PATCH statefulsets/victim #1', 'Redis record deletion #1'] },
])('a crash after any write of the jobs for $name is made good', async ({ stories, mustReach }, context) => {
  const { stack, play } = await startTheatre(context);
  const rehearsals = await play(stories.map((story) => ({ story })));
  const parts = await play(rehearsals.flatMap(({ story, victim }) => victim.writes.map((point) => ({ story, point }))));
  const reached = parts.filter(({ victim }) => victim.stopped).map(({ victim }) => victim.point);
  // Jobs that run side by side wake each other more or less often, so a run may end before a repeated write.
  const missed = parts
    .filter(({ victim }) => !victim.stopped)
    .map(({ story, victim }) => `${story.name}: ${victim.point}`);
  console.log(`${reached.length} of ${parts.length} crash points reached. Not reached:`, missed);

  context.expect(await stack.observer.atRest({ reconcile: true })).toEqual([]);
  context.expect(reached).toEqual(context.expect.arrayContaining(mustReach));
  for (const { tenant } of parts.filter(({ tenant }) => !tenant.cluster)) {
    const key = { ...tenant.key, name: tenant.secretName('postgres') };
    context.expect(await stack.kube.get(resources.Secret, key), 'a deleted cluster keeps its Secrets').toBeDefined();
  }
});
