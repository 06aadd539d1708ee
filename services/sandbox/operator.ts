import { join } from 'node:path';
import { keptPort } from './kept.ts';
import type { Kubectl } from './kubectl.ts';
import { loopback, tryReservePort } from './ports.ts';
import { probeHttp, Server } from './server.ts';

export const configMapName = 'pgherd';

/** How pgherd, and the CLI beside it, find their configuration in the sandbox. */
export const operatorVariables = {
  OPERATOR_NAMESPACE: 'default',
  WATCHED_NAMESPACE: '*',
  CONFIG_MAP_NAME: configMapName,
};

export interface OperatorOptions {
  dir: string;
  /** The script that is `pgherd`. */
  script: string;
  env: NodeJS.ProcessEnv;
}

/** `pgherd run`, not yet started. */
export async function createOperator({ dir, script, env }: OperatorOptions): Promise<Server & { url: string }> {
  const port = (await chosenPort(env.PGHERD_HTTP_PORT)) ?? (await keptPort(join(dir, 'port')));
  const url = `http://${loopback}:${port}`;
  const server = new Server({
    name: 'pgherd',
    command: process.execPath,
    args: [script, 'run'],
    logFile: join(dir, 'pgherd.log'),
    spawnOptions: {
      env: {
        ...env,
        POSTGRES_OPERATOR_CONFIGURATION_OBJECT: '',
        PGHERD_HTTP_HOST: loopback,
        PGHERD_HTTP_PORT: `${port}`,
      },
    },
    probe: () => probeHttp(`${url}/readyz`),
  });
  return Object.assign(server, { url });
}

async function chosenPort(variable: string | undefined): Promise<number | undefined> {
  if (!variable || variable === '0') return undefined;
  const port = Number(variable);
  if (Number.isInteger(port) && port > 0 && port < 65_536 && (await tryReservePort(port))) return port;
  throw new Error(`PGHERD_HTTP_PORT: "${variable}" is not a free port`);
}

/** One that is there from an earlier run keeps the user's edits. */
export async function createConfigMap(kubectl: Kubectl): Promise<void> {
  if (await kubectl(['get', 'configmap', configMapName, '--ignore-not-found', '--output=name'])) return;
  await kubectl(['create', 'configmap', configMapName]);
}
