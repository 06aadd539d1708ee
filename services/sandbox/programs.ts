import { execFile, spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { lock } from 'proper-lockfile';

export const run = promisify(execFile);

const serverPackages = [
  'etcd=3.4.16',
  'kubernetes-server=1.34.3',
  'kubernetes-client=1.34.3',
  'redis-server=8.8.0',
  'postgresql=18.6',
  'openssl=3',
];

const noInstaller = `the sandbox installs its servers from conda-forge, and found no micromamba, mamba or conda on PATH.
micromamba is a single file and needs no root: run \`brew install micromamba\`, or see
https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html`;

export interface InstallOptions {
  env: NodeJS.ProcessEnv;
  packages?: string[];
  signal?: AbortSignal;
}

/** Installs pinned conda-forge packages, once per user, and returns the directory that holds their programs. */
export async function installPrograms({ env, packages = serverPackages, signal }: InstallOptions): Promise<string> {
  const cache = cacheDirectory(env);
  const digest = createHash('sha256').update(packages.join(' ')).digest('hex');
  const prefix = join(cache, `programs-${digest.slice(0, 12)}`);
  const complete = join(prefix, '.complete');
  const bin = join(prefix, 'bin');
  if (existsSync(complete)) return bin;

  const installer = findInstaller(env);
  await mkdir(cache, { recursive: true });
  const release = await lock(prefix, { realpath: false, stale: 30_000, retries: { retries: 1800, factor: 1 } });
  try {
    if (existsSync(complete)) return bin;
    // An interrupted installation leaves a prefix that the installers refuse.
    await rm(prefix, { recursive: true, force: true });
    await install(installer, prefix, { packages, env, signal });
    await writeFile(complete, `${packages.join('\n')}\n`);
    return bin;
  } finally {
    await release();
  }
}

function cacheDirectory(env: NodeJS.ProcessEnv): string {
  if (env.PGHERD_CACHE_DIR) return env.PGHERD_CACHE_DIR;
  const mac = process.platform === 'darwin';
  // Under root, PostgreSQL runs as `nobody`, who cannot read root's home.
  if (process.getuid?.() === 0) return mac ? '/Library/Caches/pgherd' : '/var/cache/pgherd';
  return join(env.XDG_CACHE_HOME || join(homedir(), mac ? 'Library/Caches' : '.cache'), 'pgherd');
}

function findInstaller(env: NodeJS.ProcessEnv): string {
  // A shell that was set up for conda has a function of that name, and the program's path in a variable.
  const candidates = ['micromamba', env.MAMBA_EXE, 'mamba', 'conda', env.CONDA_EXE];
  const installer = candidates.find((name) => name && spawnSync(name, ['--version'], { env }).status === 0);
  if (!installer) throw new Error(noInstaller);
  return installer;
}

async function install(installer: string, prefix: string, { packages = [], env, signal }: InstallOptions) {
  process.stderr.write(`Installing ${packages.join(', ')} from conda-forge into ${prefix}. This happens once.\n`);
  const args = ['create', '--yes', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge', ...packages];
  const child = spawn(installer, args, { env, signal, stdio: ['ignore', process.stderr.fd, process.stderr.fd] });
  const [code] = await once(child, 'exit');
  if (code !== 0) throw new Error(`${installer} could not install ${packages.join(', ')}; its output is above`);
}
