import { setTimeout as sleep } from 'node:timers/promises';

/** Calls `check` until it neither throws nor returns false, and returns its result. Its last error fails the test. */
export async function eventually<T>(check: () => T | Promise<T>, { timeout = 120_000, interval = 50 } = {}) {
  const deadline = Date.now() + timeout;
  while (true) {
    try {
      const result = await check();
      if (result === false) throw new Error(`still false after ${timeout / 1000} s: ${check}`);
      return result;
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(interval);
  }
}
