import { setTimeout } from 'node:timers/promises';
import type { Logger } from 'pino';

/** Waits, but no longer than until the signal aborts. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  await setTimeout(ms, undefined, { signal }).catch(() => {});
}

export function aborted(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) =>
    signal.aborted ? resolve() : signal.addEventListener('abort', () => resolve(), { once: true }),
  );
}

/** Doubles from `firstMs` up to `maxMs`, less up to a quarter so that retries do not come in step. */
export function backoffMs(attempt: number, firstMs: number, maxMs: number): number {
  return Math.round(Math.min(firstMs * 2 ** attempt, maxMs) * (1 - Math.random() / 4));
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

/** Repeats `task` until it succeeds, or until the signal aborts, which gives undefined. */
export async function persist<T>(
  what: string,
  task: () => Promise<T>,
  { log, signal }: { log: Logger; signal?: AbortSignal },
) {
  for (let attempt = 0; !signal?.aborted; attempt++) {
    try {
      return await task();
    } catch (error) {
      if (signal?.aborted) break;
      log.warn({ error: messageOf(error) }, `could not ${what}; trying again`);
      await pause(backoffMs(attempt, 200, 3000), signal);
    }
  }
  return undefined;
}
