import { randomUUID } from 'node:crypto';
import type { ChainableCommander, Redis } from 'ioredis';
import { eventFormat, eventSchema, type FleetEvent, type LogEntry } from '../contract/events.ts';
import { startOfLog } from '../domain/fleet.ts';
import { execute } from '../runtime/redis.ts';
import { keys } from './keys.ts';

type RawEntry = [id: string, fields: string[]];

const batchSize = 1000;
const formatField = `v${eventFormat}`;

/** Redis no longer holds what this process last read or wrote: it was flushed, rolled back or failed over. */
export class LogDiverged extends Error {}

function decode([id, [format, json]]: RawEntry): LogEntry {
  try {
    return { id, event: format === formatField ? eventSchema.parse(JSON.parse(json ?? '')) : undefined };
  } catch {
    return { id, event: undefined };
  }
}

/** Adds the append to a transaction. */
export function appending(transaction: ChainableCommander, event: FleetEvent): ChainableCommander {
  return transaction.xadd(keys.events, '*', formatField, JSON.stringify(event));
}

export async function firstEntryId(redis: Redis): Promise<string> {
  const [first] = await redis.xrange(keys.events, '-', '+', 'COUNT', 1);
  return first?.[0] ?? startOfLog;
}

export async function lastEntryId(redis: Redis): Promise<string> {
  const [last] = await redis.xrevrange(keys.events, '+', '-', 'COUNT', 1);
  return last?.[0] ?? startOfLog;
}

/** The entries with these ids that trimming has not yet removed. */
export async function entriesById(redis: Redis, ids: readonly string[]): Promise<LogEntry[]> {
  const found = await execute(redis.pipeline(ids.map((id) => ['xrange', keys.events, id, id])));
  return (found as RawEntry[][]).flat().map(decode);
}

/** All entries after `position`, up to and including `end`, in batches. */
export async function* readRange(redis: Redis, position: string, end = '+'): AsyncGenerator<LogEntry[]> {
  for (let after = position; ;) {
    const entries = (await redis.xrange(keys.events, `(${after}`, end, 'COUNT', batchSize)).map(decode);
    const last = entries.at(-1);
    if (!last) return;
    yield entries;
    after = last.id;
  }
}

/**
 * The next entries after `position`, waiting up to `blockMs` for one. It blocks the connection.
 * Throws `LogDiverged` if the entry at `position` is gone.
 */
export async function readNext(connection: Redis, position: string, blockMs: number): Promise<LogEntry[]> {
  const commands = connection
    .pipeline()
    .xread('COUNT', batchSize, 'BLOCK', blockMs, 'STREAMS', keys.events, position)
    .xrange(keys.events, position, position);
  const [streams, anchor] = (await execute(commands)) as [[string, RawEntry[]][] | null, RawEntry[]];
  if (position !== startOfLog && anchor.length === 0)
    throw new LogDiverged(`the log no longer holds entry ${position}`);
  return streams?.[0]?.[1].map(decode) ?? [];
}

const appendIfMarked = `
if redis.call('GET', KEYS[2]) ~= ARGV[1] then return 0 end
if #ARGV > 3 then redis.call('SET', KEYS[2], ARGV[2]) end
for i = 4, #ARGV do redis.call('XADD', KEYS[1], '*', ARGV[3], ARGV[i]) end
return 1`;

/** The watcher's writer. Each append succeeds only on top of its previous one, so it cannot hide a loss. */
export class FencedAppender {
  readonly #redis: Redis;
  #mark: string;

  private constructor(redis: Redis, mark: string) {
    this.#redis = redis;
    this.#mark = mark;
  }

  /** Shuts out any earlier appender. */
  static async claim(redis: Redis): Promise<FencedAppender> {
    const mark = randomUUID();
    await redis.set(keys.watcherMark, mark);
    return new FencedAppender(redis, mark);
  }

  /** Calls must not overlap. With no events it only checks. */
  async append(events: readonly FleetEvent[]): Promise<void> {
    const next = events.length > 0 ? randomUUID() : this.#mark;
    const args = [
      keys.events,
      keys.watcherMark,
      this.#mark,
      next,
      formatField,
      ...events.map((event) => JSON.stringify(event)),
    ];
    if (!(await this.#redis.eval(appendIfMarked, 2, ...args))) {
      throw new LogDiverged('Redis lost the last append, or another watcher has taken over');
    }
    this.#mark = next;
  }
}
