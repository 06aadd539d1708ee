import { isIP } from 'node:net';
import { type ConnectionOptions, checkServerIdentity } from 'node:tls';
import pg from 'pg';

export type SslMode = 'disable' | 'allow' | 'prefer' | 'require' | 'verify-ca' | 'verify-full';

export interface Endpoint {
  /** The name that the certificate must carry. */
  host: string;
  /** What is dialled, so that the name is not resolved a second time after its address was judged. */
  address: string;
  port: number;
  sslMode: SslMode;
  /** PEM. Without it, Node's own authorities are trusted. */
  ca?: string;
  connectTimeoutMs?: number;
}

export interface Login {
  username: string;
  password: string;
}

export type Settings = Record<string, string>;

/** No session came about. `reason` suits a status condition. */
export class ConnectError extends Error {
  readonly reason: 'AuthenticationFailed' | 'ServerUnreachable';
  /** The SQLSTATE, if the server answered. */
  readonly code: string | undefined;

  constructor(endpoint: Endpoint, username: string, cause: unknown) {
    const code = cause instanceof pg.DatabaseError ? cause.code : undefined;
    const problem = cause instanceof Error ? cause.message : String(cause);
    super(`cannot connect to ${endpoint.host}:${endpoint.port} as ${username}: ${problem}`, { cause });
    this.code = code;
    this.reason = code?.startsWith('28') ? 'AuthenticationFailed' : 'ServerUnreachable';
  }

  /** Nothing listens, or the server is starting or stopping. Silence proves neither. */
  get serverIsDown(): boolean {
    return this.code === '57P03' || (this.cause as NodeJS.ErrnoException | undefined)?.code === 'ECONNREFUSED';
  }

  get wrongPassword(): boolean {
    return this.code === '28P01';
  }
}

const connectTimeoutMs = 4000;
const statementTimeoutMs = 30_000;

/**
 * Settings sent at start-up outrank those that a database's owner stored with ALTER DATABASE, so that no object or
 * role of theirs stands in for the one that a statement means.
 */
const safeSettings: Settings = {
  search_path: 'pg_catalog,pg_temp',
  role: 'none',
  standard_conforming_strings: 'on',
  lock_timeout: '3s',
  statement_timeout: String(statementTimeoutMs),
};

function tlsOptions({ host, sslMode, ca }: Endpoint): ConnectionOptions {
  return {
    ca,
    servername: isIP(host) ? undefined : host,
    // As in libpq, `require` checks the chain when there is an authority to check it against.
    rejectUnauthorized: sslMode.startsWith('verify') || (sslMode === 'require' && ca !== undefined),
    checkServerIdentity: (_dialled, certificate) =>
      sslMode === 'verify-full' ? checkServerIdentity(host, certificate) : undefined,
  };
}

export async function connect(endpoint: Endpoint, login: Login, database: string, settings: Settings = {}) {
  const attempt = async (tls: boolean) => {
    const options = Object.entries({ ...safeSettings, ...settings }).map(([name, value]) => `-c ${name}=${value}`);
    const client = new pg.Client({
      host: endpoint.address,
      port: endpoint.port,
      user: login.username,
      // An empty string would make the driver fall back on the process's PGPASSWORD.
      password: () => login.password,
      database,
      ssl: tls && tlsOptions(endpoint),
      application_name: 'pgherd',
      options: options.join(' '),
      connectionTimeoutMillis: endpoint.connectTimeoutMs ?? connectTimeoutMs,
      // For a server that has gone silent, and so never reports its own timeout.
      query_timeout: statementTimeoutMs + 2000,
    });
    // A connection that breaks while idle fails the next query, which is where it is handled.
    client.on('error', () => {});
    try {
      await client.connect();
      return client;
    } catch (error) {
      client.connection.stream.destroy();
      throw error;
    }
  };

  const tlsFirst = endpoint.sslMode !== 'disable' && endpoint.sslMode !== 'allow';
  const eitherWay = endpoint.sslMode === 'allow' || endpoint.sslMode === 'prefer';
  try {
    return await attempt(tlsFirst).catch((error) => {
      if (eitherWay && refusesTransport(error)) return attempt(!tlsFirst);
      throw error;
    });
  } catch (error) {
    throw new ConnectError(endpoint, login.username, error);
  }
}

/** Says goodbye without waiting for an answer, which a server that has gone silent never gives. */
export function hangUp(client: pg.Client): void {
  const cutOff = setTimeout(() => client.connection.stream.destroy(), 1000).unref();
  client.end(() => clearTimeout(cutOff));
}

/** The server has no TLS, or no line in pg_hba.conf for the way in which we came. */
function refusesTransport(error: unknown): boolean {
  if (error instanceof pg.DatabaseError) return error.code === '28000';
  return error instanceof Error && error.message.includes('does not support SSL');
}
