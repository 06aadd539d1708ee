// What the API server stores under our CRDs must mean what the file meant.
import { expect, test } from 'vitest';
import { parseCluster } from '../../../shared/contract/cluster.ts';
import { parseConfig } from '../../../shared/contract/config/index.ts';
import { fixturePath, manifestWith, readFixture } from '../../support/fixtures.ts';
import { eventually, useHerd } from '../../support/herd.ts';

const herd = useHerd();

const store = async (fixture, verb = ['create']) =>
  JSON.parse(await herd.kubectl([...verb, '--filename', fixturePath(fixture), '--output', 'json']));

test.for(['unquoted', 'blanks', 'version-one', 'misspelt'])('%s.yaml is stored whole, and converges', async (name) => {
  const fixture = `manifests/${name}.yaml`;
  const stored = await store(fixture);
  const [live, offline] = [stored, readFixture(fixture)].map(parseCluster);
  expect(live.cluster.spec).toEqual(offline.cluster.spec);
  expect(new Set(live.warnings)).toEqual(new Set(offline.warnings));
  expect(stored.status).toEqual({ observedGeneration: -1 });

  const applied = await store(fixture, ['apply', '--server-side']);
  expect(parseCluster(applied).cluster.spec).toEqual(offline.cluster.spec);
  await eventually(async () => expect(await herd.kubectl(['get', 'pg', name])).toMatch(/Running +True/));
});

test('a misspelt field is named in the status of the live cluster', async () => {
  const cluster = await herd.postgresql('typo', { usersIgnoringSecretRotaton: ['app'] });
  expect((await cluster.ready()).status.warnings).toEqual([
    expect.stringMatching(/spec.usersIgnoringSecretRotaton: .* usersIgnoringSecretRotation$/),
  ]);
});

test.for(['config-map', 'operator-configuration'])('%s.yaml is stored whole', async (name) => {
  const fixture = `configuration/${name}.yaml`;
  const offline = parseConfig(readFixture(fixture));
  expect(offline.ok).toBe(true);
  expect(parseConfig(await store(fixture))).toEqual(offline);
});

test.for([
  [{ numberOfInstances: -1 }, 'spec.numberOfInstances'],
  [{ volume: {} }, 'spec.volume.size: Required'],
  [{ connectionPooler: { mode: 'statement' } }, 'Unsupported value'],
])('the API server itself refuses %j', async ([spec, message]) => {
  await expect(herd.kubectl(['create', '--filename', '-'], JSON.stringify(manifestWith(spec)))).rejects.toThrow(
    message,
  );
});

test('a manifest past a limit is refused in its condition, and recovers', async () => {
  const users = Object.fromEntries(Array.from({ length: 5001 }, (_, index) => [`u${index}`, []]));
  const cluster = await herd.postgresql('crowded', { users });
  await cluster.condition('Ready', { status: 'False', message: expect.stringContaining('has 5001 users') });
  expect(await cluster.secret('u0')).toBeUndefined();
  await cluster.edit({ users: null });
});
