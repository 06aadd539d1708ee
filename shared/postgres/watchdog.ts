import pg from 'pg';
import { hangUp } from './connect.ts';

export type Dial = () => Promise<pg.Client>;

const askEveryMs = 3000;

/** Whether the server says that this backend is gone, or has had nothing to do for a while. */
async function isAbandoned(pid: number, dial: Dial): Promise<boolean> {
  const client = await dial();
  try {
    const { rowCount } = await client.query(
      `SELECT FROM pg_stat_activity
        WHERE pid = $1 AND usename = session_user AND (state NOT LIKE 'idle%' OR state_change > now() - interval '2 s')`,
      [pid],
    );
    return rowCount === 0;
  } finally {
    hangUp(client);
  }
}

/**
 * Waits for a statement's answer. A slow statement and a lost connection are equally silent, so every few seconds a
 * second connection asks the server which it is. Without an answer to that either, the waiting goes on.
 */
export async function watched<T>(client: pg.Client, pid: number, dial: Dial, answer: Promise<T>): Promise<T> {
  let waiting = true;
  const asking = setInterval(async () => {
    if ((await isAbandoned(pid, dial).catch(() => false)) && waiting)
      client.connection.stream.destroy(new Error('the connection to the server was lost in the middle of a statement'));
  }, askEveryMs);
  try {
    return await answer;
  } catch (error) {
    // After the driver's own timeout, each later statement would wait for the same answer first.
    if (!(error instanceof pg.DatabaseError)) client.connection.stream.destroy();
    throw error;
  } finally {
    waiting = false;
    clearInterval(asking);
  }
}
