import { type ChainableCommander, Redis, type RedisOptions } from 'ioredis';
import type { Logger } from 'pino';

const sentinelUrl =
  /^redis(?<tls>s?)\+sentinel:\/\/(?:(?<user>[^:@]*):(?<password>.*)@)?(?<hosts>[^/@]+)\/(?<master>[^/]+)(?:\/(?<db>\d+))?$/;

/** `redis[s]+sentinel://[[user]:password@]host[:port][,host[:port]...]/master[/db]` */
export function sentinelOptions(url: string): RedisOptions | undefined {
  const { tls, user, password, hosts, master, db } = sentinelUrl.exec(url)?.groups ?? {};
  if (!hosts) return undefined;
  const secret = password && decodeURIComponent(password);
  return {
    sentinels: hosts.split(',').map((address) => {
      const { hostname, port } = new URL(`redis://${address}`);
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

/** Commands wait for a lost connection to come back, as BullMQ requires. */
export function connectRedis(url: string, log: Logger): Redis {
  const common: RedisOptions = {
    maxRetriesPerRequest: null,
    retryStrategy: (attempt) => Math.min(attempt * 100, 1000),
    keepAlive: 5000,
    // A master that was demoted keeps its clients.
    reconnectOnError: (error) => (error.message.includes('READONLY') ? 2 : false),
  };
  const sentinel = sentinelOptions(url);
  if (!sentinel && !(/^rediss?:\/\//.test(url) && URL.canParse(url))) {
    throw new Error(
      'REDIS_URL must be redis://host:port, rediss://host:port or redis+sentinel://host:port,host:port/master',
    );
  }
  const redis = sentinel ? new Redis({ ...common, ...sentinel }) : new Redis(url, common);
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
