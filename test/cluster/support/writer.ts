import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { eventually } from '../../support/eventually.ts';
import { hasty, patient, type RunningCluster, type Target } from './running-cluster.ts';

/** An application that inserts numbers without pause, and reconnects when it has to. */
export async function startWriter(cluster: RunningCluster, target?: Target) {
  const table = `writes_${Date.now()}`;
  await cluster.eventualSql(`CREATE TABLE IF NOT EXISTS ${table} (n int)`, target);
  const acknowledged: number[] = [];
  let next = 0;
  let stopped = false;

  async function writeUntilCutOff() {
    const client = await cluster.connect({ ...hasty, ...target });
    try {
      while (!stopped) {
        await client.query(`INSERT INTO ${table} VALUES (${++next})`);
        acknowledged.push(next);
        await sleep(50);
      }
    } finally {
      await client.end();
    }
  }

  const running = (async () => {
    while (!stopped) await writeUntilCutOff().catch(() => sleep(100));
  })();

  /** Waits for further writes to be acknowledged. */
  function progress() {
    const count = acknowledged.length;
    return eventually(() => expect(acknowledged.length).toBeGreaterThan(count + 2), patient);
  }

  await progress();
  return {
    progress,
    /** Sees that writes still work, stops, and returns those that were acknowledged but are not in the table. */
    async stop() {
      await progress().finally(() => (stopped = true));
      await running;
      const stored = new Set((await cluster.eventualSql(`SELECT n FROM ${table}`, target)).map(({ n }) => n));
      return acknowledged.filter((n) => !stored.has(n));
    },
  };
}
