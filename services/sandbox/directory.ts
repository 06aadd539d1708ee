import { existsSync } from 'node:fs';
import { chmod, mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { quote } from './shell.ts';

const marker = '.pgherd-sandbox';
const entries = ['env', 'bin', 'example.yaml', 'kubernetes', 'postgres', 'redis', 'pgherd'];

/** Takes a directory for one sandbox, and returns the function that gives it up. */
export async function claimDirectory(dir: string): Promise<() => Promise<void>> {
  await mkdir(dir, { recursive: true });
  if (!existsSync(join(dir, marker))) {
    const taken = entries.find((entry) => existsSync(join(dir, entry)));
    if (taken) throw new Error(`${join(dir, taken)} is not the sandbox's; choose another directory with --dir`);
    await writeFile(join(dir, marker), '');
  }

  // The retries outlast the lock of a sandbox that was killed. A laptop's sleep makes our own look stale, harmlessly.
  const options = { stale: 5000, retries: { retries: 8, factor: 1 }, onCompromised: () => {} };
  const release = await lock(join(dir, marker), options).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ELOCKED') throw error;
    throw new Error(`a sandbox is already running in ${dir}; stop it, or choose another directory with --dir`);
  });

  // Scripts wait for this file, so it exists only while the sandbox is ready.
  const removeEnvFile = () => rm(join(dir, 'env'), { force: true });
  await removeEnvFile();
  return async () => {
    await removeEnvFile();
    await release().catch(() => {});
  };
}

/** The clients alone: all of the installed programs would shadow the user's own openssl and the like. */
export async function writeCommands(dir: string, commands: Record<string, string[]>): Promise<void> {
  await mkdir(join(dir, 'bin'), { recursive: true });
  for (const [name, command] of Object.entries(commands)) {
    const file = join(dir, 'bin', name);
    await writeFile(file, `#!/bin/sh\nexec ${command.map(quote).join(' ')} "$@"\n`);
    await chmod(file, 0o755);
  }
}

export async function writeEnvFile(dir: string, variables: Record<string, string>): Promise<void> {
  const lines = Object.entries(variables).map(([name, value]) => `export ${name}=${quote(value)}\n`);
  const path = `export PATH=${quote(join(dir, 'bin'))}:"$PATH"\n`;
  const draft = join(dir, `${marker}.env`);
  await writeFile(draft, [...lines, path].join(''), { mode: 0o600 });
  await rename(draft, join(dir, 'env'));
}
