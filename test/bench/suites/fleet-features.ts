import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { resources } from '../../../shared/kube/resources.ts';
import { createExternal, secretSuffix } from '../external.ts';
import { inParallel, manifest, range, usersNamed } from '../fleet.ts';
import { annotated, Judge } from '../judge.ts';
import { timePages } from '../pages.ts';
import { timed } from '../stack.ts';

/** The commands, the dashboard's pages and the fleet-wide changes, on a fleet that exists. It ends up deleted. */
export async function timeFleetFeatures(stack, operator, fleet, record) {
  const { kube, namespace } = stack;
  const size = fleet.names.length;
  const time = async (what, action, repeats = 3) => {
    try {
      for (const _ of range(repeats)) record(`${size} clusters: ${what}`, 'pgherd', { seconds: await timed(action) });
    } catch (error) {
      // A large fleet takes too long to build for one failure to cost the other rows.
      console.error(`${size} clusters: ${what} failed`, error);
      process.exitCode = 1;
    }
  };

  const sweep = async (what, action) =>
    record(`${size} clusters: ${what}`, 'pgherd', await stack.measure(operator, action));

  // These come first: the peak of memory only ever grows, and theirs should be known without the dashboard's.
  await sweep('a configuration change reaches every Service', async () => {
    const data = { custom_service_annotations: 'swept:yes' };
    await kube.patch(resources.ConfigMap, { namespace, name: 'operator' }, { data });
    await fleet.judge.until(
      fleet.children.filter((key) => key.startsWith('Service/')),
      annotated('swept', 'yes'),
    );
  });
  await sweep('an inherited annotation reaches every object', () => fleet.annotateAll('changed'));

  const cli = (...args) => operator.cli(...args);
  const file = join(stack.dir, 'fleet.yaml');
  writeFileSync(file, fleet.names.map((name) => stringify(manifest(namespace, name))).join('---\n'));
  await time('pgherd --help', () => cli('--help'));
  await time('pgherd validate, one manifest', () => cli('validate', '-f', 'deploy/examples/postgresql.yaml'));
  await time('pgherd validate', () => cli('validate', '-f', file));
  await time('pgherd status', () => cli('status', '-n', namespace));
  await time('pgherd status of one', () => cli('status', 'db-1', '-n', namespace));
  await time('pgherd history, all as JSON', () => cli('history', '-n', namespace, '--since', '1h', '-o', 'json'), 1);
  await time('pgherd history of one', () => cli('history', 'db-1', '-n', namespace));
  for (const action of ['reconcile', 'pause', 'resume'])
    await time(`pgherd ${action}`, () => cli(action, 'db-1', '-n', namespace), 1);
  const { port } = await stack.startPostgres();
  // Clusters without instances rotate nothing, so the crowd is what fills the calendar.
  const servers = { outside: ['app'], crowd: range(Math.ceil(size / 5)).map((index) => `user${index}`) };
  for (const [name, users] of Object.entries(servers)) {
    await createExternal(stack, name, port, { users: usersNamed(users), usersWithSecretRotation: users });
    await fleet.judge.until(users.map((user) => `Secret/${user}.${secretSuffix(name)}`));
  }
  await stack.quiet();
  await time('pgherd rotate', () => cli('rotate', 'outside', '--user', 'app', '-n', namespace));
  await time('pgherd replay', () => cli('replay'));

  await timePages(stack, operator, time);
  record(`${size} clusters: memory with the dashboard in use`, 'pgherd', { peakMB: operator.peakMB() });
  await time('pgherd plan', () => cli('plan', '-n', namespace), 1);

  const manifests = await Judge.watching(stack, ['postgresql']);
  await sweep('delete all, keeping the Secrets', async () => {
    await inParallel(fleet.names, (name) => kube.delete(resources.postgresql, { namespace, name }));
    const isGone = (metadata) => !metadata;
    await fleet.judge.until(
      fleet.children.filter((key) => !key.startsWith('Secret/')),
      isGone,
    );
    await manifests.until(
      fleet.names.map((name) => `postgresql/${name}`),
      isGone,
    );
  });
}
