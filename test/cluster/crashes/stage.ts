import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { afterAll, beforeAll, expect, onTestFailed } from 'vitest';
import { jobKinds } from '../../../shared/contract/jobs.ts';
import { pendingSecretName } from '../../../shared/domain/credentials/names.ts';
import { keys } from '../../../shared/event-log/keys.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { type Bed, useBed } from '../support/bed.ts';
import { image } from '../support/images.ts';
import { patient, type RunningCluster } from '../support/running-cluster.ts';
import { startWriter } from '../support/writer.ts';
import { Journal, type Rules } from './journal.ts';

/** The stories take many minutes together, so most are played only on request. */
export const allStories = process.env.CRASHES === 'all';

export interface Story extends Rules {
  name: string;
  /** Makes a change, and waits for its outcome at the servers. */
  play(bed: Bed, db: RunningCluster): Promise<unknown>;
  /** Effects that a crash must follow, in this order. */
  crashesAfter: string[];
}

/** Saves the wait for a dead worker's locks, which test/faults covers. The next worker finds the jobs stalled. */
async function expireLocks({ redis }: Bed) {
  for (const kind of jobKinds) {
    const key = (name: string) => `${keys.queuePrefix}:${kind}:${name}`;
    const active = await redis.lrange(key('active'), 0, -1);
    if (active.length === 0) continue;
    await redis.del(key('stalled-check'), ...active.map((id) => key(`${id}:lock`)));
    await redis.sadd(key('stalled'), ...active);
  }
}

/** Starts a worker that dies after each side effect, and another whenever it has. Returns the way to end that. */
async function startMortalWorker(bed: Bed) {
  const outfile = join(bed.dir, 'preload.cjs');
  const entryPoints = [fileURLToPath(new URL('preload.ts', import.meta.url))];
  await build({ entryPoints, outfile, bundle: true, platform: 'node' });
  const worker = await bed.start(['worker'], { env: { NODE_OPTIONS: `--require ${outfile}`, CRASH_JOURNAL: bed.dir } });
  let wanted = true;
  const reviving = (async () => {
    for (await worker.exited(); wanted; await worker.exited()) {
      await expireLocks(bed);
      if (wanted) await worker.spawn();
    }
  })();
  return async () => {
    wanted = false;
    await worker.kill();
    await reviving;
  };
}

function missingInOrder(wanted: string[], found: string[]) {
  let next = 0;
  for (const name of found) if (name === wanted[next]) next++;
  return wanted.slice(next);
}

/** Gives the surrounding file or `describe` a cluster, and returns the function that plays a story on it. */
export function useStage({ numberOfInstances }) {
  const bed = useBed({ services: ['watcher', 'dispatcher'], config: { connection_pooler_image: image('pooler') } });
  const journal = new Journal(bed.dir);
  let db: RunningCluster;
  let endWorker: (() => Promise<void>) | undefined;

  beforeAll(async () => {
    endWorker = await startMortalWorker(bed);
    db = await bed.cluster('db', { numberOfInstances, users: { app: [] }, databases: { shop: 'app' } });
    await db.settled();
  });
  afterAll(() => endWorker?.());

  async function atRest() {
    await db.settled();
    await bed.idle(patient.timeout);
  }

  return async ({ name, play, crashesAfter, ...rules }: Story) => {
    const told = () => journal.entries().map((entry) => (entry.crashed ? entry.name : `(${entry.name})`));
    onTestFailed(() => console.error('Effects, in brackets if no crash followed:', told()));
    const writer = await startWriter(db, { as: 'app', database: 'shop' });
    onTestFailed(() => writer.stop().then(() => {}));
    journal.begin(rules);
    await play(bed, db);
    await atRest();

    const crashes = journal.entries().filter(({ crashed }) => crashed);
    console.log(`${name}: ${crashes.length} crashes: ${told().join(', ')}`);
    expect(missingInOrder(crashesAfter, told()), 'effects that no crash followed').toEqual([]);
    expect(await writer.stop(), 'lost writes').toEqual([]);
    expect(await bed.kube.get(resources.Secret, { namespace: db.namespace, name: pendingSecretName(db) })).toBe(
      undefined,
    );

    // A lost wake-up would show here, as work that only a reconciliation brings about.
    journal.begin({});
    await db.annotate({ 'pgherd.io/reconcile': randomUUID() });
    await bed.idle(patient.timeout);
    expect(told(), 'writes at rest').toEqual([]);
  };
}
