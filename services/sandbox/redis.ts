import { join } from 'node:path';
import { keptPort } from './kept.ts';
import { loopback } from './ports.ts';
import { run } from './programs.ts';
import { Server } from './server.ts';

export interface RedisOptions {
  bin: string;
  dir: string;
  /** Further arguments of redis-server. They override ours. */
  args?: string[];
}

export type RedisServer = Server & { port: number; url: string; dir: string };

/** Redis as pgherd wants it in production: an append-only file and no eviction. Not yet started. */
export async function createRedis({ bin, dir, args = [] }: RedisOptions): Promise<RedisServer> {
  const port = await keptPort(join(dir, 'port'));
  const server = new Server({
    name: 'Redis',
    command: join(bin, 'redis-server'),
    args: [
      ...['--bind', loopback, '--port', String(port), '--dir', dir],
      ...['--appendonly', 'yes', '--save', '', '--maxmemory-policy', 'noeviction'],
      ...args,
    ],
    logFile: join(dir, 'redis.log'),
    // Redis exits if LANG names a locale that is not installed.
    spawnOptions: { env: { LC_ALL: 'C' } },
    probe: () => run(join(bin, 'redis-cli'), ['-e', '-h', loopback, '-p', String(port), 'ping'], { timeout: 5000 }),
  });
  return Object.assign(server, { port, url: `redis://${loopback}:${port}`, dir });
}
