import { randomUUID } from 'node:crypto';
import { realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { inject, onTestFinished } from 'vitest';
import { run } from '../../services/sandbox/programs.ts';
import { Server } from '../../services/sandbox/server.ts';
import { pgherdBin } from './pgherd.ts';

interface SandboxOptions {
  dir: string;
  args?: string[];
  /** The words that stand for `pgherd`. */
  pgherd?: string[];
}

/** Runs `pgherd sandbox` until the test ends. */
export async function startSandbox({ dir, args = [], pgherd = [process.execPath, pgherdBin] }: SandboxOptions) {
  const [command = '', ...script] = pgherd;
  const sandbox: Server = new Server({
    name: 'pgherd sandbox',
    command,
    args: [...script, 'sandbox', '--dir', dir, ...args],
    logFile: join(inject('scratch'), `sandbox-${randomUUID()}.log`),
    spawnOptions: { cwd: '/' },
    async probe() {
      if (!sandbox.log().includes('Ctrl-C')) throw new Error('not ready');
    },
  });
  onTestFinished(() => sandbox.stop());
  await sandbox.start();
  // It may be a link to a directory outside `dir`.
  const postgresHome = realpathSync(join(dir, 'postgres', 'home'));
  onTestFinished(async () => {
    await sandbox.stop();
    rmSync(postgresHome, { recursive: true, force: true });
  });

  /** Runs a command line in a shell that has read the file `env`. */
  async function shell(line: string) {
    return (await run('/bin/sh', ['-c', `. "$0/env" && ${line}`, dir])).stdout;
  }

  /** The first of the suggested commands that holds these words. */
  function printedCommand(words: string) {
    const lines = sandbox.log().split('\n');
    const line = lines.find((candidate) => candidate.startsWith('  ') && candidate.includes(words));
    if (!line) throw sandbox.failure(`suggested no command with "${words}"`);
    return line.trim();
  }

  return Object.assign(sandbox, { shell, printedCommand });
}

/** The command lines of the running processes that hold this text. */
export async function processesNaming(text: string) {
  const { stdout } = await run('ps', ['-A', '-ww', '-o', 'args=']);
  return stdout.split('\n').filter((line) => line.includes(text));
}
