import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { eventually } from '../../support/eventually.ts';
import { patient, type RunningCluster, type Target } from '../support/running-cluster.ts';

export interface Client extends Target {
  cluster: RunningCluster;
  statement: string;
}

/** Applications that log in afresh for every statement and never retry, so that any refusal or lost write shows. */
export async function startClients(clients: Client[]) {
  await Promise.all(clients.map(({ cluster, statement, ...target }) => cluster.eventualSql(statement, target)));
  const failures: string[] = [];
  const rounds = clients.map(() => 0);
  let stopped = false;
  const running = clients.map(async ({ cluster, statement, ...target }, index) => {
    while (!stopped) {
      await cluster
        .sql(statement, { ...target, connectMs: 60_000 })
        .catch((error) => failures.push(`${index}: ${error}`));
      rounds[index]++;
      await sleep(250);
    }
  });

  return {
    /** Lets each log in a few more times, stops them, and returns their failures. */
    async stop() {
      const before = [...rounds];
      await eventually(() => expect(rounds.every((count, index) => count > before[index] + 3)).toBe(true), patient);
      stopped = true;
      await Promise.all(running);
      return failures;
    },
  };
}
