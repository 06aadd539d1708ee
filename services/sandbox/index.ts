import { once } from 'node:events';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { crds } from '../../shared/contract/crds.ts';
import { claimDirectory, writeCommands, writeEnvFile } from './directory.ts';
import { applyExample, exampleCredential } from './example.ts';
import { createKubectl, installCrds } from './kubectl.ts';
import { createKubernetes } from './kubernetes.ts';
import { createConfigMap, createOperator, operatorVariables } from './operator.ts';
import { createPostgres } from './postgres.ts';
import { installPrograms } from './programs.ts';
import { createRedis } from './redis.ts';
import type { Server } from './server.ts';
import { bareWelcome, welcome } from './welcome.ts';

export interface SandboxOptions {
  dir: string;
  /** Servers and CRDs only. */
  bare: boolean;
  /** The script that is `pgherd`. */
  script: string;
  env: NodeJS.ProcessEnv;
  print: (text: string) => void;
  signal: AbortSignal;
}

/** Runs the sandbox until the signal is aborted. */
export async function runSandbox(given: SandboxOptions): Promise<void> {
  const options = { ...given, dir: resolve(given.dir) };
  const { signal, print } = options;
  const aborted = once(signal, 'abort');
  const release = await claimDirectory(options.dir);
  const servers: Server[] = [];
  try {
    await Promise.race([aborted, bringUp(options, servers)]);
    for (const server of servers) void keepRunning(server, options);
    await aborted;
  } catch (error) {
    // Ctrl-C reaches the installer and kubectl too, and their failure is no news.
    if (!signal.aborted) throw error;
  } finally {
    print('Stopping the sandbox.');
    for (const server of servers.toReversed()) await server.stop();
    await release();
  }
}

/** Adds each server to `servers` as it starts it, so that the caller can stop them at any moment. */
async function bringUp({ dir, bare, script, env, print, signal }: SandboxOptions, servers: Server[]): Promise<void> {
  async function start(...inOrder: Server[]) {
    for (const server of inOrder) {
      signal.throwIfAborted();
      servers.push(server);
      await server.start();
    }
  }

  const bin = await installPrograms({ env, signal });
  print('Starting etcd, kube-apiserver, Redis and PostgreSQL.');
  const [kubernetes, redis, postgres] = await Promise.all([
    createKubernetes({ bin, dir: join(dir, 'kubernetes') }),
    createRedis({ bin, dir: join(dir, 'redis') }),
    createPostgres({ bin, dir: join(dir, 'postgres') }),
  ]);
  await Promise.all([start(kubernetes.etcd, kubernetes.apiServer), start(redis), start(postgres)]);
  const kubectl = createKubectl(bin, kubernetes.kubeconfig);
  await installCrds(kubectl, crds());
  await writeCommands(dir, {
    kubectl: [join(bin, 'kubectl')],
    psql: [join(bin, 'psql')],
    // redis-cli reads no address from the environment. A later -u or -p overrides this one.
    'redis-cli': [join(bin, 'redis-cli'), '-p', String(redis.port)],
    pgherd: [process.execPath, script],
    'kubectl-pgherd': [process.execPath, script],
  });

  const stores = {
    KUBECONFIG: kubernetes.kubeconfig,
    REDIS_URL: redis.url,
    PGHERD_EXTERNAL_ALLOWED_HOSTS: `${postgres.host},localhost`,
  };
  const libpq = {
    PGHOST: postgres.host,
    PGPORT: `${postgres.port}`,
    PGUSER: postgres.user,
    PGPASSWORD: postgres.password,
  };
  if (bare) {
    await writeEnvFile(dir, { ...stores, ...libpq });
    print(bareWelcome(dir));
    return;
  }

  print('Starting pgherd and applying the example.');
  const operatorEnv = { ...env, ...stores, ...operatorVariables };
  const operator = await createOperator({ dir: join(dir, 'pgherd'), script, env: operatorEnv });
  await createConfigMap(kubectl);
  await Promise.all([start(operator), applyExample(kubectl, postgres, join(dir, 'example.yaml'))]);
  const credential = await exampleCredential(kubectl);
  signal.throwIfAborted();
  await writeEnvFile(dir, { ...stores, ...libpq, ...operatorVariables, PGHERD_DASHBOARD_URL: operator.url });
  print(welcome({ dir, postgres, dashboardUrl: `${operator.url}/ui/#token=${kubernetes.token}`, credential }));
}

/** Does a kubelet's job, so that killing a server shows how pgherd recovers. */
async function keepRunning(server: Server, { print, signal }: SandboxOptions): Promise<void> {
  try {
    while (true) {
      await server.exited();
      await sleep(1000, undefined, { signal });
      print(`${server.name} has exited, and is being started again.`);
      await server.start();
    }
  } catch (error) {
    if (!signal.aborted) print((error as Error).message);
  }
}
