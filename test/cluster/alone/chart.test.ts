import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { resources } from '../../../shared/kube/resources.ts';
import { chart, helm } from '../../support/helm.ts';
import { eventually } from '../../support/herd.ts';
import { leaveAnotherChartsDefinitions } from '../../support/other-chart.ts';
import { useBed } from '../support/bed.ts';
import { image, postgresImage } from '../support/images.ts';
import { patient, type RunningCluster } from '../support/running-cluster.ts';

const bed = useBed({ services: false });
let db: RunningCluster;

const [, repository, tag] = /^(.*):([^:/]+)$/.exec(image('pgherd')) ?? [];
const images = {
  image: { repository, tag },
  redis: { image: image('redis') },
  configGeneral: { docker_image: postgresImage },
};

const inRelease = (...args: string[]) => bed.kubectl([...args, '--namespace', bed.operatorNamespace]);
const available = (workload: string) => inRelease('rollout', 'status', workload, '--timeout=8m');

async function release(command: string[], values = {}) {
  const args = [...command, '--namespace', bed.operatorNamespace, '--wait', '--timeout=8m'];
  try {
    return await helm(args, { values: { ...images, ...values }, kubeconfig: bed.api.kubeconfig });
  } catch (error) {
    console.error(await inRelease('get', 'pods,events'), await logs().catch(String));
    throw error;
  }
}

function logs() {
  return inRelease('logs', '--selector=app.kubernetes.io/component', '--prefix', '--tail=300', '--ignore-errors');
}

/** Each manifest gets one last edit. On a single manifest, a later edit would cover for a lost one. */
async function editUntil(signal: AbortSignal) {
  const names = [];
  for (let count = 0; !signal.aborted; count++) {
    const manifest = await bed.postgresql(`edit-${count}`);
    // Ever slower, so that a slow machine does not get all the more to do.
    await sleep(1000 + 100 * count);
    await manifest.patch({ spec: { serviceAnnotations: { edited: manifest.name } } });
    if (count % 5 === 0) await db.patch({ spec: { users: { [`user${count}`]: [] } } });
    names.push(manifest.name);
  }
  return names;
}

test("installed over another chart's definitions, its restricted pods bring a cluster to a working login", async () => {
  await leaveAnotherChartsDefinitions(bed);
  await bed.kubectl(['label', 'namespace', bed.operatorNamespace, 'pod-security.kubernetes.io/enforce=restricted']);
  await release(['install', 'pgherd', chart, '--skip-crds']);

  db = await bed.cluster('db', { numberOfInstances: 2, users: { app: [] }, databases: { shop: 'app' } });
  expect((await db.settled()).members).toHaveLength(2);
  await db.eventualSql('CREATE TABLE orders (id int)', { as: 'app', database: 'shop' });
  expect(await logs()).not.toMatch(/forbidden/i);
});

test('no edit is lost while workers scale, the leading watcher and Redis are deleted, and the release is upgraded', async () => {
  const pods = await db.podUids();
  const stop = new AbortController();
  const editing = editUntil(stop.signal);
  try {
    for (const replicas of [4, 1]) {
      await inRelease('scale', 'deployment/pgherd-worker', `--replicas=${replicas}`);
      await available('deployment/pgherd-worker');
      await sleep(2000);
    }

    const holder = await inRelease('get', 'lease/pgherd-watcher', '--output=jsonpath={.spec.holderIdentity}');
    await inRelease('delete', 'pod', holder.replace(/_.*/, ''));
    await available('deployment/pgherd-watcher');

    await inRelease('delete', 'pod', 'pgherd-redis-0');
    await available('statefulset/pgherd-redis');

    // The annotation replaces every pod, as a new version would.
    await release(['upgrade', 'pgherd', chart], { podAnnotations: { upgraded: 'yes' } });
  } finally {
    stop.abort();
  }

  const names = await editing;
  await eventually(async () => {
    const services = await bed.kube.list(resources.Service, { namespace: bed.namespace });
    const edited = services.filter(({ metadata }) => metadata.annotations?.edited === metadata.name);
    expect(edited.map(({ metadata }) => metadata.name).sort()).toEqual(names.toSorted());
  }, patient);
  await db.settled();
  for (const as of Object.keys((await db.get()).spec.users)) await db.sql('SELECT 1', { as });
  expect(await db.podUids()).toEqual(pods);
});

test('uninstalling leaves the database running, and the finalizers can be released', async () => {
  const pods = await db.podUids();
  await release(['uninstall', 'pgherd']);
  await eventually(async () => (await inRelease('get', 'pods', '--output=name')) === '', patient);

  await db.sql('INSERT INTO orders VALUES (1)', { as: 'app', database: 'shop' });
  expect(await db.podUids()).toEqual(pods);

  await db.delete({ wait: false });
  await bed.kubectl(['patch', 'postgresql/db', '--type=merge', '--patch={"metadata":{"finalizers":null}}']);
  expect(await bed.kube.get(resources.postgresql, db)).toBeUndefined();
  await db.sql('INSERT INTO orders VALUES (2)', { as: 'app', database: 'shop' });
});
