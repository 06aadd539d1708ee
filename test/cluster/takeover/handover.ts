import { beforeAll, expect, test } from 'vitest';
import { resources } from '../../../shared/kube/resources.ts';
import { eventually } from '../../support/herd.ts';
import { differences, objectFacts } from '../../support/object-facts.ts';
import { startPeer } from '../../support/peer.ts';
import { runPlan } from '../../support/plan.ts';
import { useBed } from '../support/bed.ts';
import type { RunningCluster } from '../support/running-cluster.ts';
import * as cases from './cases.ts';
import { catalogOf } from './catalog.ts';
import { onHandBack, onHandover, undocumented } from './documented.ts';
import { type Client, startClients } from './logins.ts';

const controller = 'acid.zalan.do/controller';

/** Clusters that Zalando's operator made go to pgherd and back, twice, while applications use them. */
export function testHandovers(config: Record<string, string>) {
  const bed = useBed({ services: false, config });
  let peer: Awaited<ReturnType<typeof startPeer>>;
  let shop: RunningCluster;
  let legacy: RunningCluster;
  let clients: Client[];

  async function restartPeer(clusters = 2) {
    await peer.kill();
    peer = await startPeer(bed, { sql: true });
    await peer.finished('synced', clusters);
  }

  beforeAll(async () => {
    await bed.putSecret('robots', cases.robots, bed.operatorNamespace);
    peer = await startPeer(bed, { sql: true });
    shop = await bed.cluster('shop', { ...cases.shop, numberOfInstances: 2 }, cases.metadata);
    legacy = await bed.cluster('legacy', cases.legacy, cases.metadata);
    await peer.finished('created', 2);

    const original = await shop.credential('app');
    await bed.putSecret(shop.secretName('app'), { nextRotation: '2020-01-01T00:00:00Z' });
    await restartPeer();
    const dated = await shop.credential('app');
    expect(dated.username).toMatch(/^app\d{6}$/);

    await shop.sql('CREATE TABLE writes (); GRANT INSERT ON writes TO app, later', { database: 'shop' });
    await shop.sql('CREATE TABLE data.writes ()', { as: 'sales_owner_user', database: 'sales' });
    await legacy.sql('CREATE TABLE writes ()', { as: 'old', database: 'old' });
    const write = { cluster: shop, database: 'shop', statement: 'INSERT INTO writes DEFAULT VALUES' };
    clients = [
      { ...write, as: original },
      { ...write, as: dated, service: 'shop-pooler' },
      { ...write, as: await shop.credential('sales_writer_user'), database: 'sales' },
      { ...write, as: await shop.credential('steady'), service: 'shop-repl', statement: 'SELECT' },
      { ...write, as: await legacy.credential('old'), cluster: legacy, database: 'old' },
    ];
  });

  /** Changes when a pod, a container or PostgreSQL restarts, or the primary moves. */
  async function processes() {
    const pods = await bed.kube.list(resources.Pod, { namespace: bed.namespace });
    const facts = pods.map(async ({ metadata, status }) => {
      const cluster = [shop, legacy].find(({ name }) => metadata.name.match(`^${name}-\\d$`));
      const query = 'SELECT pg_postmaster_start_time(), pg_is_in_recovery()';
      const server = await cluster?.eventualSql(query, { host: status.podIP });
      return [metadata.name, metadata.uid, status.containerStatuses.map(({ containerID }) => containerID), server];
    });
    return Promise.all(facts);
  }

  const verifiers = (...clusters: RunningCluster[]) =>
    Promise.all(clusters.map((db) => db.eventualSql('SELECT rolname, rolpassword FROM pg_authid ORDER BY 1')));
  const facts = async () => [
    ...(await objectFacts(bed, bed.namespace)),
    ...(await catalogOf(shop)),
    ...(await catalogOf(legacy)),
  ];

  /** Runs `change` under the clients, and sees that nothing but the `documented` differs after it. */
  async function undisturbed(documented: RegExp[], change: () => Promise<unknown>) {
    const running = await startClients(clients);
    const [processesBefore, factsBefore] = await Promise.all([processes(), facts()]);
    await change();
    expect.soft(await running.stop()).toEqual([]);
    expect.soft(await processes()).toEqual(processesBefore);
    expect.soft(undocumented(differences(factsBefore, await facts()), documented)).toEqual([]);
  }

  const plan = (...names: string[]) => runPlan(bed, names);

  async function takenOver(...clusters: RunningCluster[]) {
    for (const cluster of clusters) await cluster.settled();
    await eventually(async () => {
      const { code, clusters: plans } = await plan(...clusters.map(({ name }) => name));
      expect(code, JSON.stringify(plans)).toBe(0);
    });
  }

  test('the plan sees everything, and says that nothing restarts', async () => {
    const { code, summary, clusters } = await plan();
    expect(summary, JSON.stringify(clusters)).toEqual({
      clusters: 2,
      changed: 2,
      restarting: 0,
      stalling: 0,
      incomplete: 0,
    });
    expect(code).toBe(1);
  });

  test('one cluster moves over by its annotation while both operators run', async () => {
    const before = await verifiers(shop);
    await undisturbed(onHandover, async () => {
      await bed.start([], { env: { CONTROLLER_ID: 'pgherd' } });
      await shop.annotate({ [controller]: 'pgherd' });
      await takenOver(shop);
      await restartPeer(1);
    });
    expect(await verifiers(shop)).toEqual(before);
    expect((await legacy.status()).conditions).toBeUndefined();
  });

  test('and back', async () => {
    await undisturbed(onHandBack, async () => {
      await shop.annotate({ [controller]: null });
      await bed.idle();
      await restartPeer();
    });
  });

  test('all move over at once, after which the plan is empty', async () => {
    await bed.killProcesses();
    expect((await plan()).summary).toMatchObject({ restarting: 0, stalling: 0, incomplete: 0 });
    const before = await verifiers(shop, legacy);
    await undisturbed(onHandover, async () => {
      await bed.redis.flushall();
      await bed.start();
      await takenOver(shop, legacy);
    });
    expect(await verifiers(shop, legacy)).toEqual(before);
  });

  test('and back, with a dated login that pgherd made', async () => {
    const original = await shop.credential('later');
    expect(await bed.cli(['rotate', 'shop', '-n', bed.namespace, '--user', 'later'])).toMatchObject({ code: 0 });
    const rotated = await shop.credential('later');
    expect(rotated.username).toMatch(/^later\d{6}$/);
    clients.push(...[original, rotated].map((as) => ({ ...clients[0], as })));
    await bed.idle();

    await undisturbed(onHandBack, async () => {
      await bed.killProcesses();
      await restartPeer();
    });
    expect(await shop.credential('later')).toEqual(rotated);
  });
}
