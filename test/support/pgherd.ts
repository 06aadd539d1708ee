import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { loopback, reservePort } from '../../services/sandbox/ports.ts';
import { probeHttp, Server } from '../../services/sandbox/server.ts';

export const pgherdBin = fileURLToPath(new URL('../../dist/pgherd.js', import.meta.url));

export type Env = Record<string, string | undefined>;
export type Pgherd = Awaited<ReturnType<typeof createPgherd>>;

/** A `pgherd run` process, not yet started. */
export async function createPgherd({
  dir,
  args,
  env,
  script = pgherdBin,
}: {
  dir: string;
  args: string[];
  env: Env;
  script?: string;
}) {
  const port = await reservePort();
  const url = `http://${loopback}:${port}`;
  const server = new Server({
    name: ['pgherd run', ...args].join(' '),
    command: process.execPath,
    args: [script, 'run', ...args],
    logFile: join(dir, `pgherd-${port}.log`),
    spawnOptions: { env: { ...env, PGHERD_HTTP_PORT: String(port) } },
    probe: () => probeHttp(`${url}/readyz`),
  });
  /** Its JSON log lines. */
  const records = () =>
    server
      .log()
      .split('\n')
      .filter((line) => line.startsWith('{') && line.endsWith('}'))
      .map((line) => JSON.parse(line));
  return Object.assign(server, { port, url, records });
}

/** Runs the CLI to its end. A failure is a result, not an error. */
export async function runCli(args: string[], { env, input, cwd }: { env?: Env; input?: string; cwd?: string } = {}) {
  const child = spawn(process.execPath, [pgherdBin, ...args], { cwd, env: { PATH: process.env.PATH, ...env } });
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { code: code as number | null, stdout, stderr };
}
