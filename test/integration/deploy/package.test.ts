import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { run } from '../../../services/sandbox/programs.ts';
import { startSandbox } from '../../support/sandbox.ts';
import { scratchDirectory } from '../../support/scratch.ts';

test('the packed package, installed elsewhere, runs the sandbox and serves the dashboard', async () => {
  // Packing the checkout would build again, under the feet of the other tests.
  const source = scratchDirectory(inject('scratch')).path;
  for (const entry of ['dist', 'deploy', 'docs']) cpSync(entry, join(source, entry), { recursive: true });
  cpSync('package.json', join(source, 'package.json'));
  await run('npm', ['pkg', 'delete', 'scripts'], { cwd: source });
  const tarball = (await run('npm', ['pack', '--silent'], { cwd: source })).stdout.trim();

  const prefix = scratchDirectory(inject('scratch')).path;
  await run('npm', ['install', '--global', '--prefix', prefix, '--prefer-offline', join(source, tarball)], {
    cwd: prefix,
  });
  const sandbox = await startSandbox({ dir: join(prefix, 'sandbox'), pgherd: [join(prefix, 'bin', 'pgherd')] });
  expect(await sandbox.shell(`${sandbox.printedCommand('psql')} -Atc 'SELECT current_database()'`)).toBe('shop\n');

  const [, page, token] = /Dashboard: (\S+)#token=(\S+)/.exec(sandbox.log()) ?? [];
  const [, script] = /src="([^"]+\.js)"/.exec(await (await fetch(page)).text()) ?? [];
  expect((await fetch(new URL(script, page))).status).toBe(200);
  const queues = await fetch(new URL('/queues/', page), { headers: { authorization: `Bearer ${token}` } });
  expect(await queues.text()).toContain('<html');
}, 600_000);
