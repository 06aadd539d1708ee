import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { keys } from '../../../../shared/event-log/keys.ts';
import { eventually } from '../../../support/eventually.ts';
import type { Stack } from '../stack.ts';
import type { Fault } from './fault.ts';

const target = 'Redis';
const alone = (stack: Stack) => !stack.sentinel;

function copyData({ redisServer }: Stack, from: string, to: string) {
  rmSync(join(redisServer.dir, to), { recursive: true, force: true });
  cpSync(join(redisServer.dir, from), join(redisServer.dir, to), { recursive: true });
}

function failover(name: string, fail: NodeJS.Signals): Fault {
  return {
    name,
    target,
    fits: (stack) => !alone(stack),
    prepare: async ({ sentinel }) => sentinel?.replicated(),
    async inflict({ sentinel }, { lasting }) {
      const master = await sentinel.master();
      master.signal(fail);
      await eventually(async () => (await sentinel.master()) !== master, { interval: 250 });
      await lasting();
      // It comes back in the belief that it is the master, until the sentinel tells it otherwise.
      master.signal('SIGCONT');
      await master.start();
    },
  };
}

export const redisFaults: Fault[] = [
  {
    name: 'Redis killed',
    target,
    fits: alone,
    async inflict({ redisServer }, { lasting }) {
      await redisServer.kill();
      await lasting();
      await redisServer.start();
    },
  },
  { name: 'Redis flushed', target, inflict: ({ redis }) => redis.flushall() },
  {
    name: 'Redis out of memory',
    target,
    fits: alone,
    async inflict({ redis }, { lasting }) {
      await redis.config('SET', 'maxmemory', '1');
      await lasting();
      await redis.config('SET', 'maxmemory', '0');
    },
  },
  {
    name: 'Redis rolled back',
    target,
    fits: alone,
    async inflict(stack, { lasting }) {
      // Frozen, so that the files do not change while they are copied.
      stack.redisServer.signal('SIGSTOP');
      copyData(stack, 'appendonlydir', 'older');
      stack.redisServer.signal('SIGCONT');
      await lasting();
      await stack.redisServer.kill();
      copyData(stack, 'older', 'appendonlydir');
      await stack.redisServer.start();
    },
  },
  {
    name: 'Redis connections black-holed',
    target,
    fits: alone,
    async inflict({ networks }, { lasting }) {
      const heal = networks.redis.blackHole();
      await lasting();
      heal();
    },
  },
  {
    name: 'unknown and corrupt log entries',
    target,
    async inflict({ redis }, { lasting }) {
      await redis.xadd(keys.events, '*', 'v2', '{"type":"FromANewerRelease"}');
      await redis.xadd(keys.events, '*', 'v1', '{"type":"NotYetInvented"}');
      await lasting();
      await redis.xadd(keys.events, '*', 'v1', '{"type":"UsersCha');
    },
  },
  failover('Sentinel failover, master killed', 'SIGKILL'),
  failover('Sentinel failover, master frozen', 'SIGSTOP'),
];
