import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { reservePort, tryReservePort } from './ports.ts';

// Values that are drawn once and then kept in a file, so that a directory can be started again as it was.

export function kept(file: string, draw: () => string): string {
  if (!existsSync(file)) write(file, draw());
  return readFileSync(file, 'utf8');
}

export function keptPassword(file: string): string {
  return kept(file, () => randomBytes(24).toString('hex'));
}

/** The port of the last run or, if something else has taken it since, a new one. */
export async function keptPort(file: string): Promise<number> {
  const last = existsSync(file) ? Number(readFileSync(file, 'utf8')) : undefined;
  if (last && (await tryReservePort(last))) return last;
  const port = await reservePort();
  write(file, String(port));
  return port;
}

function write(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text, { mode: 0o600 });
}
