import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { pino } from 'pino';
import type { TestContext } from 'vitest';
import { loopback } from '../../../services/sandbox/ports.ts';
import { installPrograms } from '../../../services/sandbox/programs.ts';
import { createRedis } from '../../../services/sandbox/redis.ts';
import { connectRedis } from '../../../shared/runtime/redis.ts';
import { Herd, type HerdOptions } from '../../support/herd.ts';
import { createPerson } from '../../support/people.ts';
import type { Env } from '../../support/pgherd.ts';
import type { Login } from '../../support/postgres.ts';
import { KubeProxy } from './kube-proxy.ts';
import { Observer } from './observer/index.ts';
import { type Sentinel, startSentinel } from './sentinel.ts';
import { TcpProxy } from './tcp-proxy.ts';
import { inheritedKey, type Tenant } from './tenant.ts';

export interface StackOptions extends Pick<HerdOptions, 'ownKubernetes' | 'env' | 'config' | 'script' | 'namespaces'> {
  redis?: 'redis' | 'valkey' | 'sentinel';
  /** pgherd's administrator is no superuser, as on RDS. */
  limitedAdmin?: boolean;
  maxConnections?: number;
  /** The arguments of each `pgherd run`. */
  processes?: string[][];
}

export const separateProcesses = [['watcher'], ['watcher'], ['dispatcher', 'dashboard'], ['worker'], ['worker']];

const everything = [{ apiGroups: ['*'], resources: ['*'], verbs: ['*'] }];
const clusterWide = [
  { apiGroups: [''], resources: ['nodes', 'namespaces'], verbs: ['get', 'list', 'watch'] },
  { apiGroups: ['*'], resources: ['tokenreviews', 'subjectaccessreviews'], verbs: ['create'] },
];

/** The environment of a process whose wall clock is off. */
export const skewedBy = (ms: number): Env => ({
  CLOCK_SKEW_MS: String(ms),
  NODE_OPTIONS: `--require ${JSON.stringify(fileURLToPath(new URL('skew-clock.cjs', import.meta.url)))}`,
});

/** A stack that lasts until the test ends. Tests that have one each can run side by side. */
export async function startStack({ onTestFinished, onTestFailed }: TestContext, options: StackOptions = {}) {
  const stack = new Stack(options);
  onTestFinished(() => stack.tearDown());
  onTestFailed(({ task }) => {
    // vitest keeps the reason until all tests have ended, which in a long run is half an hour later.
    for (const { message, actual = '' } of task.result?.errors ?? []) console.error(message, actual);
    for (const pgherd of stack.processes) console.error(pgherd.failure('ran in the failed test').message);
  });
  await stack.setUp();
  return stack;
}

/** pgherd under a service account, with a proxy on the way to each of its servers, and the observer. */
export class Stack extends Herd {
  readonly options: StackOptions;
  readonly tenants: Tenant[] = [];
  kubeProxy!: KubeProxy;
  networks!: Record<'kubernetes' | 'redis' | 'postgres', TcpProxy>;
  sentinel: Sentinel | undefined;
  admin!: Login;
  observer!: Observer;

  constructor(options: StackOptions) {
    const config = { inherited_annotations: inheritedKey, ...options.config };
    super({ ...options, config, services: false, postgres: { max_connections: String(options.maxConnections ?? 60) } });
    this.options = options;
  }

  override get env(): Env {
    const redisUrl = this.sentinel?.url ?? `redis://${loopback}:${this.networks.redis.port}`;
    return { ...super.env, KUBECONFIG: join(this.dir, 'proxied.kubeconfig'), REDIS_URL: redisUrl };
  }

  override async setUp() {
    await super.setUp();
    const { redis, limitedAdmin, processes = [[]] } = this.options;
    if (redis === 'valkey') await this.#switchToValkey();
    if (redis === 'sentinel') await this.#addSentinel();
    this.admin = limitedAdmin ? await this.postgres.createAdmin() : this.postgres.superuser;
    await this.putSecret('admin', { ...this.admin });
    this.kubeProxy = await new KubeProxy(this.api).start();
    this.networks = {
      kubernetes: await new TcpProxy(this.kubeProxy.port).start(),
      redis: await new TcpProxy(this.redisServer.port).start(),
      postgres: await new TcpProxy(this.postgres.port).start(),
    };
    await this.#createAccount();
    this.observer = await Observer.start(this);
    await Promise.all(processes.map((args) => this.start(args)));
  }

  override start(args: string[] = [], { env, wait }: { env?: Env; wait?: boolean } = {}) {
    return super.start(args, { env: { KUBECONFIG: this.env.KUBECONFIG, ...env }, wait });
  }

  override async tearDown() {
    this.observer?.stop();
    await super.tearDown();
    for (const network of Object.values(this.networks ?? {})) network.close();
    await Promise.all([this.kubeProxy?.close(), this.sentinel?.kill()]);
  }

  /** The running processes that hold this service. */
  running(service: string) {
    return this.processes.filter(({ name, running }) => running && (name === 'pgherd run' || name.includes(service)));
  }

  /** Replaces the token's file in one step, as the kubelet does. */
  writeToken(token: string) {
    writeFileSync(join(this.dir, 'token.new'), token);
    renameSync(join(this.dir, 'token.new'), join(this.dir, 'token'));
  }

  async #createAccount() {
    const namespaces = [...this.watchedNamespaces, this.operatorNamespace];
    const grants = { ...Object.fromEntries(namespaces.map((name) => [name, everything])), '*': clusterWide };
    this.writeToken((await createPerson(this, 'pgherd', grants)).token);
    // This is how client-node describes a pod's own account. It accepts plain HTTP only without verification.
    const user = { 'auth-provider': { name: 'tokenFile', config: { tokenFile: join(this.dir, 'token') } } };
    const cluster = { server: `http://${loopback}:${this.networks.kubernetes.port}`, 'insecure-skip-tls-verify': true };
    const kubeconfig = {
      'current-context': 'proxy',
      contexts: [{ name: 'proxy', context: { cluster: 'proxy', user: 'pgherd' } }],
      clusters: [{ name: 'proxy', cluster }],
      users: [{ name: 'pgherd', user }],
    };
    writeFileSync(join(this.dir, 'proxied.kubeconfig'), JSON.stringify(kubeconfig));
  }

  async #switchToValkey() {
    const bin = await installPrograms({ env: process.env, packages: ['valkey-server=9.1.0'] });
    await this.redisServer.kill();
    this.redisServer = await createRedis({ bin, dir: join(this.dir, 'valkey') });
    await this.redisServer.start();
    this.#connectTo(this.redisServer.url);
  }

  async #addSentinel() {
    this.sentinel = await startSentinel({ bin: this.bin, dir: join(this.dir, 'sentinel'), first: this.redisServer });
    this.#connectTo(this.sentinel.url);
  }

  #connectTo(url: string) {
    this.redis.disconnect();
    this.redis = connectRedis(url, pino({ enabled: false }));
  }
}
