import { keys } from '../../../shared/event-log/keys.ts';
import { nameSqlEffect } from '../../support/sql-writes.ts';
import type { Stack } from './stack.ts';

export interface Victim {
  /** The last write that it may make. Without one it runs to its end. */
  point?: string;
  /** Its writes so far, each under a name that holds from run to run. */
  writes: string[];
  stopped: boolean;
}

const victimName = /victim\d+x/;
const jobKey = new RegExp(`^${keys.queuePrefix}:([a-z-]+):[0-9a-f-]{36}$`);
const refusedCommand = Buffer.from('*1\r\n$7\r\nCRASHED\r\n');

/**
 * Counts the writes made for each victim, to all three servers, and lets none through after the chosen one. For that
 * victim the worker is then as good as dead, so that one `kill -9` serves many crash points.
 */
export class Gate {
  readonly victims = new Map<string, Victim>();
  readonly #stack: Stack;

  /** Connections to Redis and PostgreSQL that exist already go round it. */
  constructor(stack: Stack) {
    this.#stack = stack;
    stack.networks.postgres.filter = (sent) => this.#filterSql(sent);
    stack.networks.redis.filter = (sent) => this.#filterRedis(sent);
    stack.kubeProxy.intercept(({ method, path, body, isWrite }) => {
      const event = isWrite && path.endsWith('/events') && JSON.parse(body);
      const target = event ? `event ${event.type} ${event.reason}` : path.split(stack.namespace).at(-1)?.slice(1);
      const what = `${method} ${target}`;
      return this.#admit(path + body, isWrite ? what : undefined) ? undefined : 503;
    });
  }

  #admit(text: string, write: string | undefined): boolean {
    const victim = this.victims.get(victimName.exec(text)?.[0] ?? '');
    if (victim?.stopped) return false;
    if (!victim || write === undefined) return true;
    const kind = write.replace(new RegExp(victimName, 'g'), 'victim');
    const name = `${kind} #${victim.writes.filter((earlier) => earlier.startsWith(`${kind} #`)).length + 1}`;
    victim.writes.push(name);
    victim.stopped = name === victim.point;
    return true;
  }

  /** The driver waits for each answer, so a chunk is one message. */
  async *#filterSql(sent: AsyncIterable<Buffer>) {
    // A statement inside a victim's database need not name the victim, but the connection's first message does.
    let startup: string | undefined;
    for await (const chunk of sent) {
      const sql = chunk.toString('utf8', 5);
      startup ??= sql;
      if (!this.#admit(startup + sql, nameSqlEffect(chunk))) throw new Error('crashed');
      yield chunk;
    }
  }

  /** All victims share a connection, so a command that may not pass gives its place to one that Redis refuses. */
  async *#filterRedis(sent: AsyncIterable<Buffer>) {
    for await (const { words, bytes } of commandsIn(sent)) {
      const write = await this.#redisWrite(words);
      yield !write || this.#admit(write.text, write.name) ? bytes : refusedCommand;
    }
  }

  async #redisWrite(words: string[]) {
    const text = words.join(' ');
    if (words[0] === 'xadd') return { text, name: `Redis record ${/"job":"(.*?)"/.exec(text)?.[1]}` };
    if (!words[0]?.startsWith('eval')) return undefined;
    if (words.includes(`${keys.queuePrefix}:timers:delayed`))
      return { text, name: `Redis timer ${/"kind":"([a-z-]+)"/.exec(text)?.[1]}` };
    // Of BullMQ's scripts, only the one that finishes a job names both the job and the set of finished ones.
    const [key, queue] = words.map((word) => jobKey.exec(word)).find(Boolean) ?? [];
    if (!key || !words.some((word) => /:(completed|failed)$/.test(word))) return undefined;
    return { text: (await this.#stack.redis.hget(key, 'name')) ?? '', name: `Redis finish ${queue}` };
  }
}

async function* commandsIn(sent: AsyncIterable<Buffer>) {
  let unread = Buffer.alloc(0);
  for await (const chunk of sent) {
    unread = Buffer.concat([unread, chunk]);
    for (let command = firstCommand(unread); command; command = firstCommand(unread)) {
      unread = unread.subarray(command.bytes.length);
      yield command;
    }
  }
}

/** A client sends `*<count>`, then that many times `$<length>` and a word, each on a line. Undefined if incomplete. */
function firstCommand(buffer: Buffer) {
  let at = 0;
  const readNumber = () => {
    const end = buffer.indexOf('\r\n', at);
    const number = end < 0 ? Infinity : Number(buffer.toString('latin1', at + 1, end));
    at = end + 2;
    return number;
  };
  const words: string[] = [];
  for (const count = readNumber(); words.length < count;) {
    const length = readNumber();
    if (count === Infinity || at + length + 2 > buffer.length) return undefined;
    words.push(buffer.toString('latin1', at, at + length));
    at += length + 2;
  }
  return { words, bytes: buffer.subarray(0, at) };
}
