import { setTimeout as sleep } from 'node:timers/promises';

const marginMs = 60_000;

/** For a test that names today's date: in the last minute of a UTC day, it waits for the next one. */
export async function avoidMidnight() {
  const leftMs = new Date().setUTCHours(24, 0, 1, 0) - Date.now();
  if (leftMs < marginMs) await sleep(leftMs);
}
