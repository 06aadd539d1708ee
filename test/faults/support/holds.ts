import { eventually } from '../../support/eventually.ts';
import type { Pgherd } from '../../support/pgherd.ts';
import type { Call } from './kube-proxy.ts';
import type { Stack } from './stack.ts';

/**
 * Keeps pgherd's first matching request on its way. `reached` resolves once it is there, and `release` once the API
 * server has answered it.
 */
export function holdRequest({ kubeProxy }: Stack, method: string, text: string) {
  let release = () => {};
  let held: Call | undefined;
  const released = new Promise<undefined>((resolve) => {
    release = () => resolve(undefined);
  });
  kubeProxy.intercept((call) => {
    if (held || call.method !== method || !(call.path + call.body).includes(text)) return undefined;
    held = call;
    return released;
  });
  return {
    reached: () => eventually(() => held !== undefined),
    async release() {
      release();
      await held?.answered;
    },
  };
}

/**
 * Keeps pgherd's first matching statement on a new connection on its way. `release` resolves once the server has
 * ended all of pgherd's sessions, and so has run the statement if its session was still there.
 */
export function holdStatement({ networks, postgres }: Stack, text: string) {
  let release = () => {};
  let isReached = false;
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  networks.postgres.filter = async function* (sent) {
    for await (const chunk of sent) {
      const held = !isReached && chunk.includes(text);
      isReached ||= held;
      if (held) await released;
      yield chunk;
    }
  };
  const sessions = "SELECT FROM pg_stat_activity WHERE application_name = 'pgherd'";
  return {
    reached: () => eventually(() => isReached),
    async release() {
      release();
      await eventually(async () => (await postgres.sql(sessions)).length === 0);
    },
  };
}

/** Keeps every change to a role from committing until `release`. `reached` resolves once one waits. */
export async function holdRoles({ postgres }: Stack) {
  const session = await postgres.connect();
  await session.query('BEGIN; LOCK pg_authid IN SHARE MODE');
  const waiting = "SELECT FROM pg_locks WHERE NOT granted AND relation = 'pg_authid'::regclass";
  return {
    reached: () => eventually(async () => (await postgres.sql(waiting)).length > 0),
    release: () => session.end(),
  };
}

/** Wakes a frozen worker and lets its jobs end. Redis has forgotten them, so only an orderly stop shows that they have. */
export async function wakeAndStop(frozen: Pgherd) {
  frozen.signal('SIGCONT');
  // The freeze may have cost it its connection to Redis, and without one it does not wait for its jobs.
  await frozen.start();
  await frozen.stop();
}
