import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, test } from 'vitest';
import { eventually } from '../../support/eventually.ts';
import { runCli } from '../../support/pgherd.ts';
import { processesNaming, startSandbox } from '../../support/sandbox.ts';
import { scratchDirectory } from '../../support/scratch.ts';

const newDirectory = () => scratchDirectory(inject('scratch')).path;

test('what it prints works, Ctrl-C leaves nothing running, and the next start has the same data', async () => {
  const dir = join(newDirectory(), "it's a sandbox");
  const first = await startSandbox({ dir });
  const [psql, patch, rotate] = ['psql', 'kubectl patch', 'pgherd rotate'].map(first.printedCommand);

  expect(await first.shell(`${psql} -Atc 'SELECT current_database()'`)).toBe('shop\n');
  await expect(first.shell('PGPASSWORD=wrong psql -c ""')).rejects.toThrow(/password authentication failed/);
  expect(await first.shell('redis-cli ping')).toBe('PONG\n');
  await first.shell(patch);
  await eventually(() => first.shell('kubectl get secret reports.shop.credentials.externalpostgres.pgherd.io'));
  await first.shell(rotate);
  await first.shell(`${psql} -c 'SELECT 1'`);

  const second = await runCli(['sandbox', '--dir', dir]);
  expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining('already running') });

  expect(await processesNaming(dir)).not.toEqual([]);
  first.signal('SIGINT');
  await first.exited();
  expect(first.exitCode).toBe(0);
  expect(await processesNaming(dir)).toEqual([]);
  expect(existsSync(join(dir, 'env'))).toBe(false);

  const again = await startSandbox({ dir });
  expect(await again.shell('kubectl get externalpostgres shop -o jsonpath={.spec.users}')).toContain('reports');
  await again.shell(`${again.printedCommand('psql')} -c 'SELECT 1'`);
});

test('--bare has CRDs but no example, revives a server, and ends with its parent', async () => {
  // Under root, PostgreSQL's account cannot enter this directory.
  const dir = join(newDirectory(), 'private');
  mkdirSync(dir, { mode: 0o700 });
  const sandbox = await startSandbox({ dir, args: ['--bare'] });
  expect(await sandbox.shell('kubectl get postgresql,externalpostgres -A -o name')).toBe('');
  expect(await sandbox.shell('psql -Atc "SELECT 1"')).toBe('1\n');

  await sandbox.shell('redis-cli set kept 1 && redis-cli shutdown');
  await eventually(async () => (await sandbox.shell('redis-cli get kept')) === '1\n');

  await sandbox.kill();
  await eventually(async () => expect(await processesNaming(dir)).toEqual([]));
  await eventually(() => expect(sandbox.shell('redis-cli ping')).rejects.toThrow(/refused/));
  await eventually(() => expect(sandbox.shell('psql -c ""')).rejects.toThrow(/refused/));
});

describe('it refuses', () => {
  test("a directory where it would overwrite someone's file", async () => {
    const dir = newDirectory();
    writeFileSync(join(dir, 'env'), 'mine');
    const result = await runCli(['sandbox', '--dir', dir]);
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining("is not the sandbox's") });
    expect(readFileSync(join(dir, 'env'), 'utf8')).toBe('mine');
  });

  test('to start without an installer, and says how to get one', async () => {
    const env = { PATH: newDirectory(), PGHERD_CACHE_DIR: newDirectory() };
    const result = await runCli(['sandbox', '--dir', newDirectory()], { env });
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('brew install micromamba') });
  });
});
