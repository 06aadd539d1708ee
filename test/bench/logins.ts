import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { resources } from '../../shared/kube/resources.ts';

const patienceMs = 10 * 60_000;

/** Repeats `attempt` until it neither throws nor returns false. */
export async function soon(attempt, everyMs = 5) {
  const deadline = Date.now() + patienceMs;
  for (; ; await sleep(everyMs)) {
    const result = await attempt().catch((error) => (Date.now() > deadline ? Promise.reject(error) : false));
    if (result !== false) return result;
    if (Date.now() > deadline) throw new Error(`never true: ${attempt}`);
  }
}

/** An application's view of a database: it waits for its Secret, reads it, and connects. */
export class Logins {
  constructor(stack, judge, { secretSuffix, ...address }) {
    Object.assign(this, { stack, judge, secretSuffix, address });
  }

  secretOf = (user) => `${user.replaceAll('_', '-')}.${this.secretSuffix}`;

  async credential(user) {
    const { kube, namespace } = this.stack;
    await this.judge.until([`Secret/${this.secretOf(user)}`]);
    const { data } = await kube.get(resources.Secret, { namespace, name: this.secretOf(user) });
    return { user: atob(data.username), password: atob(data.password) };
  }

  /** An open connection, as soon as the server accepts the login. */
  connect(login, { database = 'postgres', everyMs = 5 } = {}) {
    return soon(async () => {
      const client = new pg.Client({ ...this.address, ...login, database, connectionTimeoutMillis: 1000 }).on(
        'error',
        () => {},
      );
      await client.connect();
      return client;
    }, everyMs);
  }

  async logIn(user, options) {
    await (await this.connect(await this.credential(user), options)).end();
  }
}
