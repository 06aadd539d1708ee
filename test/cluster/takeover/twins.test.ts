// Each operator makes the same clusters from nothing, in a namespace of its own.
import { describe, expect, test } from 'vitest';
import { differences, objectFacts } from '../../support/object-facts.ts';
import { peerBinary, startPeer } from '../../support/peer.ts';
import { useBed } from '../support/bed.ts';
import { configurations, legacy, metadata, robots, shop } from './cases.ts';
import { catalogOf } from './catalog.ts';
import { onCreation, undocumented } from './documented.ts';

/** What no two clusters share. */
const individual =
  /\.uid =|\.clusterIP|\.nodePort =|\.volumeName =|\.data\.(password|userlist\.txt|nextRotation) =|= \/(?=[-0-9a-f]{36}$)/;

describe.skipIf(!peerBinary).each(Object.entries(configurations))('with Patroni on %s', (_, config) => {
  const bed = useBed({ services: false, config, namespaces: ['twin'] });

  test('objects, roles and privileges differ only in the documented ways', async () => {
    const { twin } = bed.namespaces;
    await bed.putSecret('robots', robots, bed.operatorNamespace);
    const [peer] = await Promise.all([
      startPeer(bed, { sql: true }),
      bed.start([], { env: { WATCHED_NAMESPACE: twin } }),
    ]);
    const create = (namespace: string) =>
      Promise.all(
        Object.entries({ shop, legacy }).map(([name, spec]) => bed.cluster(name, spec, { ...metadata, namespace })),
      );
    const [theirs, ours] = await Promise.all([create(bed.namespace), create(twin)]);
    await Promise.all([peer.finished('created', 2), ...ours.map((cluster) => cluster.settled())]);
    // It leaves some of its work to the first sync.
    await peer.kill();
    await (await startPeer(bed, { sql: true })).finished('synced', 2);

    const factsOf = async (namespace: string, clusters) => {
      const objects = (await objectFacts(bed, namespace)).map((fact) =>
        fact.replaceAll(namespace, 'NAMESPACE').replace(new RegExp(`(${individual.source}).*`), '$1'),
      );
      const catalogs = clusters.map(async (cluster) =>
        (await catalogOf(cluster)).map((fact) => `${cluster.name}: ${fact}`),
      );
      return [...objects, ...(await Promise.all(catalogs)).flat()];
    };
    const found = differences(await factsOf(bed.namespace, theirs), await factsOf(twin, ours));
    expect(undocumented(found, onCreation)).toEqual([]);
  });
});
