import { eventually } from '../../support/eventually.ts';
import type { Stack } from './stack.ts';

/** Keeps pgherd's first matching request on its way until `release`. `reached` resolves once it is there. */
export function holdRequest({ kubeProxy }: Stack, method: string, text: string) {
  let release = () => {};
  let isReached = false;
  const released = new Promise<undefined>((resolve) => {
    release = () => resolve(undefined);
  });
  kubeProxy.intercept((call) => {
    if (isReached || call.method !== method || !(call.path + call.body).includes(text)) return undefined;
    isReached = true;
    return released;
  });
  return { reached: () => eventually(() => isReached), release };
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
