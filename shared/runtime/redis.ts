import querystring from 'node:querystring';
import { type ChainableCommander, Redis, type RedisOptions } from 'ioredis';
import type { Logger } from 'pino';

type Options = Omit<RedisOptions, 'replyMapping'>;

const sentinelUrl =
  /^redis(?<tls>s?)\+sentinel:\/\/(?:(?<user>[^:@]*):(?<password>.*)@)?(?<hosts>[^/@]+)\/(?<master>[^/]+)(?:\/(?<db>\d+))?$/;

/** `redis[s]+sentinel://[[user]:password@]host[:port][,host[:port]...]/master[/db]` */
export function sentinelOptions(url: string): Options | undefined {
  const { tls, user, password, hosts, master, db } = sentinelUrl.exec(url)?.groups ?? {};
  const addresses = hosts?.split(',').map((address) => `redis://${address}`);
  if (!addresses?.every((address) => URL.canParse(address))) return undefined;
  const secret = password && querystring.unescape(password);
  return {
    sentinels: addresses.map((address) => {
      const { hostname, port } = new URL(address);
      return { host: hostname.replace(/^\[|\]$/g, ''), port: Number(port || 26379) };
    }),
    name: master,
    db: Number(db ?? 0),
    username: user || undefined,
    password: secret,
    sentinelPassword: secret,
    // Without it, clients stay with a frozen master after the sentinels have replaced it.
    failoverDetector: true,
    sentinelCommandTimeout: 2000,
    sentinelRetryStrategy: (attempt) => Math.min(attempt * 100, 1000),
    ...(tls && { tls: {}, sentinelTLS: {}, enableTLSForSentinelMode: true }),
  };
}

/** A connection that owes an answer and stays silent for this long has lost its peer, and is made anew. */
const silenceMs = 5000;
/** BullMQ blocks a duplicate of the connection for up to 10 s. */
const blockedSilenceMs = 12_000;

class Connection extends Redis {
  /** Commands of one turn of the event loop share a write. A write each was a fifth of a busy worker's time. */
  override sendCommand(...args: Parameters<Redis['sendCommand']>) {
    const socket = this.stream;
    if (this.status === 'ready' && !socket.writableCorked) {
      socket.cork();
      setImmediate(() => socket.uncork());
    }
    return super.sendCommand(...args);
  }

  override duplicate<Override extends Partial<RedisOptions> | undefined>(override?: Override) {
    return super.duplicate({ socketTimeout: blockedSilenceMs, ...override } as Override);
  }
}

/** Commands wait for a lost connection to come back, as BullMQ requires. */
export function connectRedis(url: string, log: Logger): Redis {
  const common: Options = {
    maxRetriesPerRequest: null,
    retryStrategy: (attempt) => Math.min(attempt * 100, 1000),
    keepAlive: 5000,
    socketTimeout: silenceMs,
    connectTimeout: silenceMs,
    // A master that was demoted keeps its clients.
    reconnectOnError: (error) => (error.message.includes('READONLY') ? 2 : false),
  };
  const sentinel = sentinelOptions(url);
  if (!sentinel && !(/^rediss?:\/\//.test(url) && URL.canParse(url))) {
    throw new Error(
      'REDIS_URL must be redis://host:port, rediss://host:port or redis+sentinel://host:port,host:port/master',
    );
  }
  const redis = sentinel ? new Connection({ ...common, ...sentinel }) : new Connection(url, common);
  let reported = false;
  redis.on('ready', () => {
    if (reported) log.info('Redis is back');
    reported = false;
  });
  redis.on('error', (error: NodeJS.ErrnoException) => {
    if (!reported) log.warn({ error: error.message || error.code }, 'cannot reach Redis; trying again');
    reported = true;
  });
  return redis;
}

/** Runs a pipeline or transaction and throws its first error, which ioredis would only return. */
export async function execute(commands: ChainableCommander): Promise<unknown[]> {
  return ((await commands.exec()) ?? []).map(([error, result]) => {
    if (error) throw error;
    return result;
  });
}
