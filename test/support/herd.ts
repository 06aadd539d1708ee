import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Redis } from 'ioredis';
import { afterAll, beforeAll, beforeEach, inject, type ProvidedContext } from 'vitest';
import { createKubectl, type Kubectl } from '../../services/sandbox/kubectl.ts';
import type { Kubernetes } from '../../services/sandbox/kubernetes.ts';
import { createRedis, type RedisServer } from '../../services/sandbox/redis.ts';
import type { Metadata } from '../../shared/contract/objects.ts';
import { keys } from '../../shared/event-log/keys.ts';
import { KubeClient } from '../../shared/kube/client.ts';
import { loadKubeConfig } from '../../shared/kube/kubeconfig.ts';
import { resources } from '../../shared/kube/resources.ts';
import { isIdle } from '../../shared/queue/backlog.ts';
import { followAuditLog, isWrite } from './audit.ts';
import { startControlPlane } from './control-plane.ts';
import { eventually } from './eventually.ts';
import { createPgherd, type Env, type Pgherd, runCli } from './pgherd.ts';
import { type Login, startPostgres, type TestPostgres } from './postgres.ts';
import { TestCluster } from './test-cluster.ts';

export { eventually };

export interface HerdOptions {
  /** Keys of the operator's ConfigMap. */
  config?: Record<string, string>;
  /** Starts PostgreSQL. A record gives it further settings. */
  postgres?: boolean | Record<string, string>;
  /** The arguments of the first `pgherd run`: all services by default. False starts no pgherd. */
  services?: string[] | false;
  /** For every pgherd process and CLI call. Undefined unsets a variable. */
  env?: Env;
  /** Another build than dist/pgherd.js. */
  script?: string;
  /** Further watched namespaces. Their real names are in `herd.namespaces`. */
  namespaces?: string[];
  /** A private API server, for tests that stop it, change CRDs or watch all namespaces. */
  ownKubernetes?: boolean | { crds?: boolean; apiServerArgs?: string[] };
}

/** Gives the surrounding file or `describe` its own namespace, Redis, pgherd and, if asked for, PostgreSQL. */
export function useHerd(options: HerdOptions = {}): Herd {
  return withHooks(new Herd(options));
}

export function withHooks<H extends Herd>(herd: H): H {
  beforeAll(() => herd.setUp());
  beforeEach(({ onTestFailed }) => {
    const marks = new Map(herd.processes.map((pgherd) => [pgherd, pgherd.log().length]));
    onTestFailed(() => {
      for (const pgherd of herd.processes) {
        const lines = pgherd.log().slice(marks.get(pgherd)).split('\n');
        console.error(`--- ${pgherd.name} (port ${pgherd.port}) during this test\n${lines.slice(-60).join('\n')}`);
      }
    });
  });
  afterAll(() => herd.tearDown());
  return herd;
}

export class Herd {
  readonly #options: HerdOptions;
  readonly bin = inject('bin');
  readonly namespace = `test-${randomBytes(4).toString('hex')}`;
  /** Holds the ConfigMap `pgherd` and the Lease. It is not watched. */
  readonly operatorNamespace = `${this.namespace}-operator`;
  readonly namespaces: Record<string, string>;
  readonly dir = join(inject('scratch'), this.namespace);
  readonly processes: Pgherd[] = [];
  /** Further processes that end with the herd. */
  readonly others: { kill(): Promise<unknown> }[] = [];

  // Set by setUp, so they are there inside tests and hooks.
  api!: ProvidedContext['api'];
  kube!: KubeClient;
  kubectl!: Kubectl;
  redisServer!: RedisServer;
  redis!: Redis;
  /** With the option `postgres`. */
  postgres!: TestPostgres;
  /** With the option `ownKubernetes`. */
  kubernetes!: Kubernetes;
  /** The first process. */
  pgherd!: Pgherd;

  constructor(options: HerdOptions) {
    this.#options = options;
    this.namespaces = Object.fromEntries((options.namespaces ?? []).map((key) => [key, `${this.namespace}-${key}`]));
  }

  get watchedNamespaces() {
    return [this.namespace, ...Object.values(this.namespaces)];
  }

  get env(): Env {
    return {
      PATH: process.env.PATH,
      KUBECONFIG: this.api.kubeconfig,
      REDIS_URL: this.redisServer.url,
      WATCHED_NAMESPACE: this.watchedNamespaces.join(','),
      OPERATOR_NAMESPACE: this.operatorNamespace,
      CONFIG_MAP_NAME: 'pgherd',
      ...this.#options.env,
    };
  }

  async setUp() {
    const { postgres, services = [] } = this.#options;
    const startPgherd = async () => {
      await Promise.all([this.#setUpKubernetes(), this.#setUpRedis()]);
      if (services) this.pgherd = await this.start(services);
    };
    await Promise.all([startPgherd(), postgres && this.#setUpPostgres(postgres === true ? {} : postgres)]);
  }

  async tearDown() {
    await this.killProcesses();
    this.redis?.disconnect();
    await Promise.all([this.kube?.close(), this.redisServer?.kill(), this.postgres?.kill(), this.kubernetes?.stop()]);
  }

  async killProcesses() {
    await Promise.all([...this.processes, ...this.others].map((process) => process.kill()));
  }

  /** Starts one more `pgherd run ARGS` with the chart's rights, and unless told otherwise waits for its `/readyz`. */
  async start(args: string[] = [], { env, wait = true }: { env?: Env; wait?: boolean } = {}) {
    const KUBECONFIG = this.#options.env?.KUBECONFIG ?? this.api.accounts[args.length === 1 ? `${args[0]}` : 'all'];
    const pgherd = await createPgherd({
      dir: this.dir,
      script: this.#options.script,
      args,
      env: { ...this.env, KUBECONFIG, ...env },
    });
    await pgherd.spawn();
    this.processes.push(pgherd);
    if (wait) await pgherd.start();
    return pgherd;
  }

  cli(args: string[], options: Parameters<typeof runCli>[1] = {}) {
    return runCli(args, { ...options, env: { ...this.env, ...options.env } });
  }

  /** Sets keys of the operator's ConfigMap; null removes one. With `wait`, all later jobs run on them. */
  async configure(data: Record<string, string | null>, { wait = false } = {}) {
    const key = { namespace: this.operatorNamespace, name: 'pgherd' };
    const written = await this.kube.patch(resources.ConfigMap, key, { data });
    if (!wait) return;
    await eventually(async () => (await this.redis.get(keys.configVersion)) === written?.metadata.resourceVersion);
  }

  /** Creates an ExternalPostgres for this herd's server, and its Secret `<name>-admin`. It does not wait. */
  async external(name: string, spec: { server?: object } = {}, options: Metadata & { admin?: Login } = {}) {
    const { admin = this.postgres.superuser, ...metadata } = options;
    const adminSecret = `${name}-admin`;
    await this.putSecret(adminSecret, { ...admin }, metadata.namespace);
    const server = { host: '127.0.0.1', port: this.postgres?.port, sslMode: 'disable', adminSecret, ...spec.server };
    return this.#create('ExternalPostgres', { ...metadata, name }, { ...spec, server });
  }

  /** Creates a `postgresql`, by default with no instances. It does not wait. */
  postgresql(name: string, spec: object = {}, metadata: Metadata = {}) {
    const defaults = { teamId: 'acid', numberOfInstances: 0, volume: { size: '1Gi' }, postgresql: { version: '17' } };
    return this.#create('postgresql', { ...metadata, name }, { ...defaults, ...spec });
  }

  /** Creates a Secret, or sets these keys in the one that exists. */
  async putSecret(name: string, stringData: Record<string, string>, namespace = this.namespace) {
    const key = { namespace, name };
    if (await this.kube.get(resources.Secret, key)) return this.kube.patch(resources.Secret, key, { stringData });
    return this.kube.create(resources.Secret, { metadata: key, stringData });
  }

  /**
   * Waits until no event and no job has been pending for a moment. A slow watcher may see a write only after that, so
   * first wait for something that the write causes.
   */
  async idle(timeout?: number) {
    await eventually(
      async () => {
        for (let sample = 0; sample < 10; sample++) {
          if (!(await isIdle(this.redis))) throw new Error('pgherd still has events or jobs pending');
          await sleep(40);
        }
      },
      { timeout },
    );
  }

  /** What pgherd does from now on in this herd's namespaces and on its PostgreSQL, as the servers see it. */
  record() {
    const audited = followAuditLog(this.api.auditLog);
    const sqlOffset = this.postgres?.log().length;
    const kubeRequests = async () =>
      (await audited()).filter(({ namespace }) => namespace && this.watchedNamespaces.includes(namespace));
    return {
      kubeRequests,
      kubeWrites: async () => (await kubeRequests()).filter(isWrite),
      sqlStatements: () => this.postgres.statements(sqlOffset),
      sqlWrites: () => this.postgres.writes(sqlOffset),
    };
  }

  /** Everything that the pgherd processes have printed. */
  logs() {
    return this.processes.map((pgherd) => pgherd.log()).join('');
  }

  async #create(kind: TestCluster['kind'], metadata: Metadata, spec: object) {
    const manifest = { metadata: { namespace: this.namespace, ...metadata }, spec };
    return new TestCluster(this.kube, kind, (await this.kube.create(resources[kind], manifest)).metadata);
  }

  async #setUpKubernetes() {
    const { ownKubernetes, config } = this.#options;
    this.api = inject('api');
    if (ownKubernetes) {
      const options = { bin: this.bin, dir: join(this.dir, 'kubernetes'), ...Object(ownKubernetes) };
      this.api = this.kubernetes = await startControlPlane(options);
    }
    this.kube = new KubeClient(loadKubeConfig({ file: this.api.kubeconfig }), { userAgent: 'test', manager: 'test' });
    this.kubectl = (args, input) =>
      createKubectl(this.bin, this.api.kubeconfig)(['--namespace', this.namespace, ...args], input);
    const names = [this.operatorNamespace, ...this.watchedNamespaces];
    await Promise.all(names.map((name) => this.kube.create(resources.Namespace, { metadata: { name } })));
    await this.kube.create(resources.ConfigMap, {
      metadata: { namespace: this.operatorNamespace, name: 'pgherd' },
      data: { external_allowed_hosts: '127.0.0.1,localhost', ...config },
    });
  }

  async #setUpRedis() {
    this.redisServer = await createRedis({ bin: this.bin, dir: join(this.dir, 'redis') });
    await this.redisServer.start();
    // Tests stop the server on purpose; the client reconnects by itself.
    this.redis = new Redis(this.redisServer.url, { maxRetriesPerRequest: null }).on('error', () => {});
  }

  async #setUpPostgres(settings: Record<string, string>) {
    this.postgres = await startPostgres({ bin: this.bin, dir: join(this.dir, 'postgres'), settings });
  }
}
