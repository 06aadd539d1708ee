import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import pLimit from 'p-limit';
import { resources } from '../../../../shared/kube/resources.ts';
import { queueNames } from '../../../../shared/queue/queues.ts';
import { eventually } from '../../../support/eventually.ts';
import { decodeSecret } from '../../../support/test-cluster.ts';
import type { Stack } from '../stack.ts';
import type { Tenant } from '../tenant.ts';

/** This much of a password counts as a leak. */
const width = 20;
const words = new RegExp(`[\\w+/-]{${width},}`, 'g');
const fleetPages = [
  ...['/api/fleet', '/api/rotations', '/api/history', '/api/queues', '/clusters', '/config', '/status'],
  // Bull Board shows the jobs of one queue at a time, each with its data, its result and its error.
  ...queueNames.map((queue) => `/queues/api/queues?activeQueue=${queue}&status=latest&jobsPerPage=50`),
];

function pagesOf({ cluster }: Tenant): string[] {
  if (!cluster) return [];
  const path = `${cluster.namespace}/${cluster.name}`;
  const zalandos = cluster.kind === 'postgresql' ? ['', '/logs', '/history'] : [];
  return [`/api/clusters/${cluster.kind}/${path}`, ...zalandos.map((page) => `/clusters/${path}${page}`)];
}

const readers = {
  string: (key: string) => ['getBuffer', key],
  hash: (key: string) => ['hgetall', key],
  list: (key: string) => ['lrange', key, 0, -1],
  set: (key: string) => ['smembers', key],
  zset: (key: string) => ['zrange', key, 0, -1],
  stream: (key: string, from = '-') => ['xrange', key, from, '+'],
};

/** Knows every password that a Secret has ever held, and looks for them everywhere else. */
export class Leaks {
  readonly #stack: Stack;
  readonly #beginnings = new Set<string>();
  /** How far each file and each stream has been read. */
  readonly #offsets = new Map<string, number>();
  readonly #positions = new Map<string, string>();
  readonly #inTurn = pLimit(4);
  /** The Kubernetes Events that have not been searched yet. */
  readonly events: object[] = [];

  constructor(stack: Stack) {
    this.#stack = stack;
  }

  learn(secret) {
    const { password, 'credentials.json': staged = '[]' } = decodeSecret(secret);
    for (const known of [password, ...JSON.parse(staged).map(({ credential }) => credential.password)]) {
      if (known) this.#beginnings.add(known.slice(0, width)).add(btoa(known).slice(0, width));
    }
  }

  /** The places that show a password. */
  async find(): Promise<string[]> {
    const { processes, postgres, kube, namespace, tenants } = this.#stack;
    const pages = [...fleetPages, ...tenants.flatMap(pagesOf)];
    const listed = async (kind: string) => JSON.stringify(await kube.list(resources[kind], { namespace }));
    const places = [
      ['an object of kind Event', JSON.stringify(this.events.splice(0))],
      ['Redis', this.#readRedis()],
      ["PostgreSQL's log", this.#readOn(postgres.logFile)],
      ...['ExternalPostgres', 'postgresql'].map((kind) => [`an object of kind ${kind}`, listed(kind)]),
      ...processes.map(({ name, logFile }) => [`the log of ${name}`, this.#readOn(logFile)]),
      ...processes.filter(({ running }) => running).map(({ url }) => ['/metrics', this.#fetch(`${url}/metrics`)]),
      ...this.#stack.running('dashboard').flatMap(({ url }) => pages.map((page) => [page, this.#fetch(url + page)])),
    ];
    const texts = await Promise.all(places.map(([, text]) => text));
    return places.filter((_, index) => this.#showsPassword(texts[index])).map(([place]) => place);
  }

  #showsPassword(text: string): boolean {
    for (const word of new Set(text.match(words))) {
      for (let start = 0; start + width <= word.length; start++) {
        if (this.#beginnings.has(word.slice(start, start + width))) return true;
      }
    }
    return false;
  }

  async #readOn(file: string) {
    const start = this.#offsets.get(file) ?? 0;
    const added = await buffer(createReadStream(file, { start }));
    this.#offsets.set(file, start + added.lastIndexOf('\n') + 1);
    return added.toString();
  }

  /** The others can finish the work before a process that a fault has hit serves again. */
  #fetch(url: string) {
    const read = async () => {
      const response = await fetch(url, { headers: { authorization: `Bearer ${this.#stack.api.token}` } });
      if (!response.ok) throw new Error(`${url} answered ${response.status}`);
      return response.text();
    };
    return this.#inTurn(() => eventually(read, { interval: 250 }));
  }

  async #readRedis() {
    const { redis } = this.#stack;
    const read = async (key: string) => {
      const type = await redis.type(key);
      const [command, ...args] = readers[type]?.(key, this.#positions.get(key)) ?? ['exists', key];
      const value = await redis[command](...args);
      if (type === 'stream' && value.length > 0) this.#positions.set(key, value.at(-1)[0]);
      if (!Buffer.isBuffer(value)) return key + JSON.stringify(value);
      return key + (key.includes('snapshot') ? gunzipSync(value) : value);
    };
    return (await Promise.all((await redis.keys('*')).map(read))).join('\n');
  }
}
