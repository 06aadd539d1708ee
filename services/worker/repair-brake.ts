import type { Redis } from 'ioredis';
import type { Config } from '../../shared/contract/config/index.ts';
import type { Effect } from '../../shared/contract/jobs.ts';
import type { Live } from '../../shared/contract/objects.ts';
import { digest } from '../../shared/domain/digest.ts';
import { type Outcome, stalled } from '../../shared/domain/outcome.ts';
import { keys } from '../../shared/event-log/keys.ts';
import type { Ticket } from '../../shared/queue/queues.ts';
import { backoffMs } from '../../shared/runtime/retry.ts';

/** The same repair this many times, each within `streakMs` of the one before, is a fight. */
const freeRepairs = 10;
const streakMs = 20_000;
const longestHoldMs = 15_000;

const countInStreak = `
local count = redis.call('INCR', KEYS[1])
redis.call('PEXPIRE', KEYS[1], ARGV[1])
return count`;

/** What a job's writes follow from. An edit of either ends a hold. */
interface Inputs {
  manifest: Live;
  config: Config;
}

interface Hold {
  inputs: string;
  message: string;
}

const configDigests = new WeakMap<Config, string>();

function digestOf({ manifest: { metadata }, config }: Inputs): string {
  if (!configDigests.has(config)) configDigests.set(config, digest(config));
  return digest([metadata.generation, metadata.labels, metadata.annotations, configDigests.get(config)]);
}

function contested(message: string, holdMs: number): Outcome {
  return stalled('Contested', message, { serving: true, recheck: new Date(Date.now() + holdMs) });
}

/** Slows down a job whose work another controller undoes as fast as it is done. */
export class RepairBrake {
  readonly #redis: Redis;
  readonly #job: string;

  constructor(redis: Redis, { kind, cluster }: Ticket) {
    this.#redis = redis;
    this.#job = `${cluster.uid}:${kind}`;
  }

  /** The outcome that stands in for a run while the job is held back. */
  async held(inputs: Inputs): Promise<Outcome | undefined> {
    const stored = await this.#redis.get(keys.repairHold(this.#job));
    const hold = stored === null ? undefined : (JSON.parse(stored) as Hold);
    if (!hold || hold.inputs !== digestOf(inputs)) return undefined;
    return contested(hold.message, await this.#redis.pttl(keys.repairHold(this.#job)));
  }

  /** Counts a run that ended as done. Returns its outcome, or that of the hold which it has brought on. */
  async count(inputs: Inputs, effects: readonly Effect[], outcome: Outcome): Promise<Outcome> {
    if (effects.length === 0 || outcome.state !== 'done') return outcome;
    const repairs = [...new Set(effects.map(({ kind, name }) => `${kind} ${name}`))].sort();
    const streak = keys.repairs(this.#job, digest([digestOf(inputs), repairs]));
    const count = Number(await this.#redis.eval(countInStreak, 1, streak, streakMs));
    if (count < freeRepairs) return outcome;

    const message =
      `something changes ${repairs.slice(0, 3).join(', ')} back as often as pgherd repairs it, so the repairs are ` +
      'slowed down; metadata.managedFields or the audit log names the other writer';
    const holdMs = backoffMs(count - freeRepairs, 1000, longestHoldMs);
    const hold: Hold = { inputs: digestOf(inputs), message };
    await this.#redis.set(keys.repairHold(this.#job), JSON.stringify(hold), 'PX', holdMs);
    return { ...outcome, ...contested(message, holdMs) };
  }
}
