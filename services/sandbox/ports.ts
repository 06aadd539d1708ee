import { randomInt } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';

export const loopback = '127.0.0.1';

/**
 * Finds a free loopback port that stays free while its server is down. It lies below the range from which the system
 * picks for outgoing connections, and this process holds the UDP port of the same number to keep other sandboxes off it.
 */
export async function reservePort(): Promise<number> {
  for (let attempt = 0; attempt < 100; attempt++) {
    const port = randomInt(20_000, 30_000);
    if (await tryReservePort(port)) return port;
  }
  throw new Error(`found no free port on ${loopback}`);
}

export async function tryReservePort(port: number): Promise<boolean> {
  const reservation = createSocket('udp4').unref();
  try {
    await once(reservation.bind(port, loopback), 'listening');
    const trial = createServer().listen(port, loopback);
    await once(trial, 'listening');
    await once(trial.close(), 'close');
    return true;
  } catch {
    reservation.close();
    return false;
  }
}
