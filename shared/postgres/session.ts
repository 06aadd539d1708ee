import { hash } from 'node:crypto';
import pLimit from 'p-limit';
import pg from 'pg';
import { z } from 'zod';
import { joinStatement, literal } from '../domain/sql.ts';
import { sqlCalls } from './calls.ts';
import { hangUp } from './connect.ts';
import { type Dial, watched } from './watchdog.ts';

const heartbeatMs = 2000;
const frozenAfter = '10s';
const evictEveryMs = 2000;

const factsQuery = {
  text: `SELECT pg_backend_pid() AS pid, current_user AS user, current_setting('is_superuser')::boolean AS superuser,
                current_setting('server_version_num')::int / 10000 AS version, pg_is_in_recovery() AS standby`,
  // No watchdog can look after it, since it finds the pid to ask about.
  query_timeout: 10_000,
};

const factsSchema = z.object({
  pid: z.number(),
  user: z.string(),
  superuser: z.boolean(),
  version: z.number(),
  standby: z.boolean(),
});

/** One connection. It never reconnects, so a statement that succeeds proves that its lock was held until then. */
export class Session {
  /** Who is logged in. */
  readonly user: string;
  readonly superuser: boolean;
  /** The server's major version. */
  readonly version: number;
  readonly standby: boolean;
  readonly #client: pg.Client;
  readonly #pid: number;
  readonly #dial: Dial;
  readonly #inTurn = pLimit(1);
  #locked = false;
  /** Why the connection was given up. The driver tells later statements only that it was. */
  #loss: unknown;

  private constructor(client: pg.Client, dial: Dial, facts: z.infer<typeof factsSchema>) {
    this.#client = client;
    this.#dial = dial;
    this.#pid = facts.pid;
    this.user = facts.user;
    this.superuser = facts.superuser;
    this.version = facts.version;
    this.standby = facts.standby;
  }

  /** Runs `work` on a fresh connection, and closes it. */
  static async over<T>(dial: Dial, work: (session: Session) => Promise<T>): Promise<T> {
    const client = await dial();
    try {
      const { rows } = await client.query(factsQuery);
      return await work(new Session(client, dial, factsSchema.parse(rows[0])));
    } finally {
      hangUp(client);
    }
  }

  async query<T>(row: z.ZodType<T>, sql: string, parameters: unknown[] = []): Promise<T[]> {
    const { rows } = await this.#send(sql, parameters);
    return rows.map((found) => row.parse(found));
  }

  /** Runs the statements as one transaction, in one round trip. Jobs reach it through `applyChanges`. */
  async execute(statements: readonly string[]): Promise<void> {
    await this.#send([...statements, ...(this.#locked ? ['COMMIT', 'BEGIN'] : [])].join(';\n'));
  }

  /**
   * Runs `work` under an advisory lock. Meanwhile the session idles inside a transaction, because that is a state
   * that every supported version can time out: a holder that freezes misses its heartbeat and loses the lock.
   */
  async withLock<T>(name: string, work: () => Promise<T>): Promise<T> {
    const key = BigInt.asIntN(64, BigInt(`0x${hash('sha256', name).slice(0, 16)}`));
    await this.#acquire(key);
    this.#locked = true;
    const heartbeat = setInterval(() => this.#send('SELECT').catch(() => {}), heartbeatMs);
    try {
      return await work();
    } finally {
      clearInterval(heartbeat);
      this.#locked = false;
      // This throws if the lock was lost on the way, so that the job runs again and checks what it wrote since.
      await this.#send(`ROLLBACK; SELECT pg_advisory_unlock('${key}'::bigint)`);
    }
  }

  async #acquire(key: bigint): Promise<void> {
    // Any role can take any advisory lock, and one whose password has leaked must not hold up its own revocation.
    // A second connection evicts it while this one keeps its place in line, ahead of any that reconnects.
    const evict = () => Session.over(this.#dial, (other) => other.#evict(key)).catch(() => {});
    const evicting = setInterval(evict, evictEveryMs);
    try {
      await this.#send(`
        SET idle_in_transaction_session_timeout = '${frozenAfter}'; BEGIN;
        SET LOCAL lock_timeout = '12s'; SELECT pg_advisory_lock('${key}'::bigint); COMMIT; BEGIN`);
    } catch (error) {
      if (!(error instanceof pg.DatabaseError) || error.code !== '55P03') throw error;
      await this.#send('ROLLBACK');
      // The server may have had no second connection to spare.
      const refusals = await this.#evict(key);
      throw new Error(['another session holds the lock on the credentials of this cluster', ...refusals].join('; '));
    } finally {
      clearInterval(evicting);
    }
  }

  /** Ends the sessions of other logins that hold the lock or wait for it. Returns what the server refused. */
  async #evict(key: bigint): Promise<string[]> {
    const rivals = `pg_locks JOIN pg_stat_activity USING (pid)
      WHERE locktype = 'advisory' AND objsubid = 1 AND usename <> session_user
        AND (classid::bigint << 32 | objid::bigint) = '${key}'::bigint`;
    const logins = await this.query(
      z.object({ login: z.string(), allowed: z.boolean() }),
      `SELECT DISTINCT usename AS login,
              pg_has_role(usesysid, 'USAGE') OR pg_has_role('pg_signal_backend', 'USAGE') AS allowed FROM ${rivals}`,
    );
    const refusals: string[] = [];
    for (const { login, allowed } of logins) {
      // The login may be none of the manifest's, so a lesser administrator is its member only until the rollback.
      const join = allowed ? [] : [joinStatement(login, this.version)];
      const end = `SELECT pg_terminate_backend(pid) FROM ${rivals} AND usename = ${literal(login)}`;
      try {
        await this.#send(['BEGIN', ...join, end].join(';\n'));
      } catch (error) {
        if (!isStatementError(error)) throw error;
        refusals.push(`cannot end the sessions of ${login}: ${error.message}`);
      }
      await this.#send('ROLLBACK');
    }
    return refusals;
  }

  #send(sql: string, parameters: unknown[] = []) {
    return this.#inTurn(async () => {
      try {
        const result = await this.#query(sql, parameters);
        sqlCalls.publish('ok');
        return result;
      } catch (error) {
        sqlCalls.publish('error');
        if (this.#locked && isStatementError(error)) await this.#query('ROLLBACK; BEGIN');
        throw error;
      }
    });
  }

  async #query(sql: string, parameters: unknown[] = []) {
    if (this.#loss) throw this.#loss;
    try {
      return await watched(this.#client, this.#pid, this.#dial, this.#client.query(sql, parameters));
    } catch (error) {
      if (!(error instanceof pg.DatabaseError)) this.#loss = error;
      throw error;
    }
  }
}

/** The server refused one statement, and the next may fare better. A read-only or closing server refuses all. */
export function isStatementError(error: unknown): error is pg.DatabaseError {
  return error instanceof pg.DatabaseError && !/^(08|25P03|25006|57P|53100|58)/.test(error.code ?? '08');
}
