import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loopback, reservePort } from '../../../services/sandbox/ports.ts';
import { run } from '../../../services/sandbox/programs.ts';
import { createRedis, type RedisServer } from '../../../services/sandbox/redis.ts';
import { Server } from '../../../services/sandbox/server.ts';
import { eventually } from '../../support/eventually.ts';

export type Sentinel = Awaited<ReturnType<typeof startSentinel>>;

/** Gives `first` a replica, and a sentinel that chooses between them. */
export async function startSentinel({ bin, dir, first }: { bin: string; dir: string; first: RedisServer }) {
  const ask = async (port: number, ...words: string[]) =>
    (await run(join(bin, 'redis-cli'), ['-e', '-h', loopback, '-p', String(port), ...words], { timeout: 5000 })).stdout;
  const port = await reservePort();
  const second = await createRedis({ bin, dir: join(dir, 'second') });
  const settings = [
    `bind ${loopback}`,
    `port ${port}`,
    `dir ${dir}`,
    `sentinel monitor pgherd ${loopback} ${first.port} 1`,
    'sentinel down-after-milliseconds pgherd 2000',
    'sentinel failover-timeout pgherd 3000',
  ];
  mkdirSync(dir, { recursive: true });
  writeFileSync(join(dir, 'sentinel.conf'), `${settings.join('\n')}\n`);
  const sentinel = new Server({
    name: 'Sentinel',
    command: join(bin, 'redis-server'),
    args: [join(dir, 'sentinel.conf'), '--sentinel'],
    logFile: join(dir, 'sentinel.log'),
    spawnOptions: { env: { LC_ALL: 'C' } },
    probe: () => ask(port, 'ping'),
  });

  async function master() {
    const address = await ask(port, 'sentinel', 'get-master-addr-by-name', 'pgherd');
    return address.includes(String(first.port)) ? first : second;
  }

  /** Waits until a failover would find a replica to promote. */
  function replicated() {
    return eventually(
      async () => /master-link-status\nok/.test(await ask(port, 'sentinel', 'replicas', 'pgherd')) && inSync(),
      { interval: 250 },
    );
  }

  async function inSync() {
    const replica = (await master()) === first ? second : first;
    return (await ask(replica.port, 'info', 'replication')).includes('master_link_status:up');
  }

  await second.start();
  await ask(first.port, 'config', 'set', 'repl-diskless-sync-delay', '0');
  await ask(second.port, 'replicaof', loopback, String(first.port));
  await sentinel.start();
  const kill = () => Promise.all([sentinel.kill(), second.kill()]);
  return { url: `redis+sentinel://${loopback}:${port}/pgherd`, master, replicated, kill };
}
