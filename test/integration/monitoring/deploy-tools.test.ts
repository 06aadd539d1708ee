import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { installPrograms } from '../../../services/sandbox/programs.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { useHerd } from '../../support/herd.ts';

const herd = useHerd();
let lua: string;

beforeAll(async () => {
  // Argo CD's interpreter implements Lua 5.1.
  lua = join(await installPrograms({ env: process.env, packages: ['lua=5.1'] }), 'lua');
  await herd.kubectl(['create', 'configmap', 'argocd-cm']);
  await herd.kubectl(['patch', 'configmap', 'argocd-cm', '--patch-file', 'deploy/argocd/health.yaml']);
});

function asLua(value: unknown): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const keyOf = (key: string) => (Array.isArray(value) ? Number(key) + 1 : JSON.stringify(key));
  return `{${Object.entries(value).map(([key, item]) => `[${keyOf(key)}]=${asLua(item)}`)}}`;
}

/** Runs the script that Argo CD would look up for the manifest, without the libraries that it withholds. */
async function argoHealth(cluster) {
  const manifest = await cluster.get();
  const { data } = await herd.kube.get(resources.ConfigMap, { namespace: herd.namespace, name: 'argocd-cm' });
  const script = data[`resource.customizations.health.${manifest.apiVersion.split('/')[0]}_${manifest.kind}`];
  const input = `string, math = nil, nil; obj = ${asLua(manifest)}; print((function() ${script} end)().status)`;
  return execFileSync(lua, ['-'], { input, encoding: 'utf8' }).trim();
}

const waitReady = (timeout: string) =>
  herd.kubectl(['wait', '--for=condition=Ready', 'postgresql/shop', `--timeout=${timeout}`]);

test('an edit is healthy only once pgherd has served it', async () => {
  const shop = await herd.postgresql('shop');
  await waitReady('120s');
  expect(await argoHealth(shop)).toBe('Healthy');

  await herd.pgherd.stop();
  const { metadata, status } = await shop.patch({ spec: { users: { app: [] } } });
  expect(await argoHealth(shop)).toBe('Progressing');
  await expect(waitReady('1s')).rejects.toThrow('timed out');
  // What Flux looks at first. It takes a manifest without the field for healthy, so a new one must have it too.
  expect(status.observedGeneration).toBeLessThan(metadata.generation);
  expect((await (await herd.postgresql('new')).get()).status).toEqual({ observedGeneration: -1 });

  await herd.pgherd.start();
  await waitReady('120s');
  expect(await argoHealth(shop)).toBe('Healthy');
});

test('a stalled cluster is degraded, and a paused one suspended', async () => {
  const unwell = await herd.external(
    'unwell',
    { server: { adminSecret: 'missing' } },
    { admin: { username: 'a', password: 'b' } },
  );
  await unwell.condition('Stalled', { status: 'True' });
  expect(await argoHealth(unwell)).toBe('Degraded');
  await unwell.annotate({ 'pgherd.io/paused': 'true' });
  expect(await argoHealth(unwell)).toBe('Suspended');
});
