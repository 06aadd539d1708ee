import { randomUUID } from 'node:crypto';
import pg from 'pg';
import { createPostgres, type PostgresOptions } from '../../services/sandbox/postgres.ts';
import { installPrograms } from '../../services/sandbox/programs.ts';
import { Server } from '../../shared/postgres/server.ts';
import { writesSql } from './sql-writes.ts';

export interface Login {
  username: string;
  password: string;
}

interface SqlOptions {
  /** The superuser by default. */
  as?: Login;
  database?: string;
  values?: unknown[];
}

export type TestPostgres = Awaited<ReturnType<typeof startPostgres>>;

/** Another major version than the sandbox's. */
const version = process.env.TEST_POSTGRES_VERSION;
const testApplication = 'test';
const logEntry = /^@\[(.*?)\] LOG: {2}(?:statement|execute [^:]*): (.*(?:\n\t.*)*)/gm;

/** The statements of clients other than the test in a part of the server's log. A batch is one entry. */
export function statementsIn(log: string) {
  const entries = [...log.matchAll(logEntry)];
  return entries.filter(([, application]) => application !== testApplication).map(([, , text = '']) => text);
}

/** PostgreSQL that logs every statement, apart from those that the test itself sends as the superuser. */
export async function startPostgres({ settings, ...options }: PostgresOptions) {
  const server = await createPostgres({
    ...options,
    bin: version ? await installPrograms({ env: process.env, packages: [`postgresql=${version}`] }) : options.bin,
    settings: { log_statement: 'all', log_line_prefix: '@[%a] ', shared_buffers: '16MB', ...settings },
  });
  await server.start();
  const superuser: Login = { username: server.user, password: server.password };

  /** An open connection, which the caller ends. */
  async function connect({ as = superuser, database = 'postgres' }: SqlOptions = {}) {
    const client = new pg.Client({
      host: server.host,
      port: server.port,
      user: as.username,
      password: as.password,
      database,
      ssl: false,
      application_name: testApplication,
      options: as === superuser ? '-c log_statement=none' : undefined,
    });
    // A server that a test stops ends its connections.
    client.on('error', () => {});
    await client.connect();
    return client;
  }

  /** The rows of the last statement. */
  async function sql(statement: string, options: SqlOptions = {}) {
    const client = await connect(options);
    try {
      return [await client.query(statement, options.values)].flat().at(-1)?.rows ?? [];
    } finally {
      await client.end();
    }
  }

  /** False only if the server refuses the login. Any other failure is thrown. */
  async function canLogIn(login: Login, database?: string) {
    try {
      await sql('SELECT 1', { as: login, database });
      return true;
    } catch (error) {
      if (error instanceof pg.DatabaseError && error.code?.startsWith('28')) return false;
      throw error;
    }
  }

  /** An administrator who is no superuser, as on RDS. */
  async function createAdmin(username = 'rds_admin'): Promise<Login> {
    const password = randomUUID();
    await sql(`CREATE ROLE ${pg.escapeIdentifier(username)} LOGIN CREATEROLE CREATEDB PASSWORD '${password}'`);
    // From 15 on, a database's owner has its schema `public` anyway.
    if (Number(version) < 15)
      await sql(`ALTER SCHEMA public OWNER TO ${pg.escapeIdentifier(username)}`, { database: 'template1' });
    return { username, password };
  }

  /** The server as pgherd's jobs reach it. */
  function reachedAs(admin = superuser) {
    const { host, port } = server;
    return new Server({ host, address: host, port, sslMode: 'disable' }, admin, 'postgres');
  }

  /** From an offset in the log. */
  const statements = (from = 0) => statementsIn(server.log().slice(from));
  const writes = (from = 0) => statements(from).filter(writesSql);

  return Object.assign(server, { superuser, connect, sql, canLogIn, createAdmin, reachedAs, statements, writes });
}
