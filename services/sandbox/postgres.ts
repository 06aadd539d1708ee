import { existsSync } from 'node:fs';
import { chown, copyFile, mkdir, mkdtemp, realpath, rm, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createCertificates } from './certificates.ts';
import { keptPassword, keptPort } from './kept.ts';
import { loopback } from './ports.ts';
import { run } from './programs.ts';
import { Server } from './server.ts';

export interface PostgresOptions {
  bin: string;
  dir: string;
  /** Server settings. They override ours. */
  settings?: Record<string, string>;
}

export type PostgresServer = Server & {
  host: string;
  port: number;
  user: string;
  password: string;
  /** The authority behind the server's certificate. TLS is offered, not required. */
  caFile: string;
  dataDir: string;
};

type Account = { uid?: number; gid?: number };

const superuser = 'postgres';

/** PostgreSQL that asks every client for a password. Initialised, but not yet started. */
export async function createPostgres({ bin, dir, settings }: PostgresOptions): Promise<PostgresServer> {
  const port = await keptPort(join(dir, 'port'));
  const password = keptPassword(join(dir, 'password'));
  const certificates = await createCertificates(bin, join(dir, 'tls'));
  const account = await serverAccount();
  const home = await createHome(dir, account);
  const dataDir = join(home, 'data');
  const spawnOptions = { ...account, cwd: home, env: { LC_ALL: 'C' } };

  if (!existsSync(join(dataDir, 'server.key'))) {
    await rm(dataDir, { recursive: true, force: true });
    const passwordFile = join(home, 'password');
    await writeFile(passwordFile, password, { mode: 0o600 });
    await handOver(passwordFile, account);
    // The method `md5` accepts SCRAM verifiers too, and a manifest may ask for either.
    const access = ['--username', superuser, '--pwfile', passwordFile, '--auth-host', 'md5'];
    // Naming SCRAM for the local socket makes it the default for new passwords, in every version.
    const scram = ['--auth-local', 'scram-sha-256'];
    const layout = ['--pgdata', dataDir, '--encoding', 'UTF8', '--locale', 'C', '--no-sync'];
    await run(join(bin, 'initdb'), [...access, ...scram, ...layout], spawnOptions);
    await copyFor(account, certificates.certFile, join(dataDir, 'server.crt'));
    await copyFor(account, certificates.keyFile, join(dataDir, 'server.key'));
  }

  const all = { listen_addresses: loopback, port, unix_socket_directories: '', ssl: 'on', fsync: 'off', ...settings };
  const server = new Server({
    name: 'PostgreSQL',
    command: join(bin, 'postgres'),
    args: ['-D', dataDir, ...Object.entries(all).flatMap(([name, value]) => ['-c', `${name}=${value}`])],
    logFile: join(dir, 'postgres.log'),
    spawnOptions,
    // Fast and immediate shutdown. SIGKILL would leave its backends and its shared memory behind.
    stopSignal: 'SIGINT',
    killSignal: 'SIGQUIT',
    probe: () => run(join(bin, 'pg_isready'), ['-h', loopback, '-p', String(port), '-U', superuser], { env: {} }),
  });
  return Object.assign(server, {
    host: loopback,
    port,
    user: superuser,
    password,
    caFile: certificates.caFile,
    dataDir,
  });
}

/** PostgreSQL refuses to run as root. */
async function serverAccount(): Promise<Account> {
  if (process.getuid?.() !== 0) return {};
  const [uid, gid] = await Promise.all([run('id', ['-u', 'nobody']), run('id', ['-g', 'nobody'])]);
  // macOS prints -2 as an unsigned number, and Node wants a signed one.
  return { uid: Number(uid.stdout) | 0, gid: Number(gid.stdout) | 0 };
}

/** A directory that the server's account owns. If that account cannot enter `dir`, it is a link to one in /tmp. */
async function createHome(dir: string, account: Account): Promise<string> {
  const home = join(dir, 'home');
  if (!existsSync(home)) {
    // The link dangles once /tmp has been cleared.
    await rm(home, { force: true });
    if (await canEnter(dir, account)) await mkdir(home, { mode: 0o700 });
    else await symlink(await mkdtemp('/tmp/pgherd-postgres-'), home);
    await handOver(home, account);
  }
  return realpath(home);
}

async function canEnter(dir: string, account: Account): Promise<boolean> {
  try {
    await run('test', ['-x', dir], { ...account, cwd: '/' });
    return true;
  } catch {
    return false;
  }
}

async function copyFor(account: Account, from: string, to: string): Promise<void> {
  await copyFile(from, to);
  await handOver(to, account);
}

async function handOver(path: string, { uid, gid }: Account): Promise<void> {
  if (uid !== undefined && gid !== undefined) await chown(path, uid >>> 0, gid >>> 0);
}
