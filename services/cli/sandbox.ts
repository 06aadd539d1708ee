import { realpathSync } from 'node:fs';
import { runSandbox } from '../sandbox/index.ts';

export async function sandbox({ dir, bare = false }: { dir: string; bare?: boolean }): Promise<void> {
  if (process.platform === 'win32') throw new Error('the sandbox needs Linux or macOS; on Windows, run it in WSL');
  // Under root, PostgreSQL's account must read the installed programs. Files with secrets get their own mode.
  process.umask(0o022);

  const stop = new AbortController();
  // Not `once`: under npm, one Ctrl-C arrives twice.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => stop.abort());
  // A closed terminal or pipe must not cut the shutdown short.
  process.stdout.on('error', () => {});

  const script = realpathSync(process.argv[1] ?? '');
  const print = (text: string) => process.stdout.write(`${text}\n`);
  await runSandbox({ dir, bare, script, env: process.env, print, signal: stop.signal });
  // An interrupted start may still be waiting for a server.
  process.exit(0);
}
