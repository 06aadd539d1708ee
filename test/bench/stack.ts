import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { createKubectl } from '../../services/sandbox/kubectl.ts';
import { createKubernetes } from '../../services/sandbox/kubernetes.ts';
import { createPostgres } from '../../services/sandbox/postgres.ts';
import { KubeClient } from '../../shared/kube/client.ts';
import { loadKubeConfig } from '../../shared/kube/kubeconfig.ts';
import { resources } from '../../shared/kube/resources.ts';
import { scratchDirectory } from '../support/scratch.ts';
import { median, percentile } from './results.ts';

const counted =
  /^(secrets|services|serviceaccounts|rolebindings|endpoint(s|slices)|configmaps|events|pods|persistentvolumeclaims|statefulsets|deployments|poddisruptionbudgets|cronjobs|postgresqls|externalpostgreses)$/;

/** The servers of one run, and the benchmark's own client. */
export class Stack {
  #ownRequests = { reads: 0, writes: 0 };
  #cleanUps = [];
  #sqlCounter;

  /** Runs `body` on a fresh etcd 3.5 and API server, or given a kubeconfig on that cluster, and cleans up. */
  static async with(options, body, { kubeconfig = undefined, namespace = 'bench' } = {}) {
    const stack = new Stack(options, namespace);
    try {
      await stack.#start(kubeconfig);
      return await body(stack);
    } finally {
      for (const cleanUp of stack.#cleanUps.reverse()) await cleanUp();
    }
  }

  constructor(options, namespace) {
    const scratch = scratchDirectory();
    this.options = options;
    this.namespace = namespace;
    this.dir = scratch.path;
    this.afterwards(scratch.remove);
  }

  afterwards(cleanUp) {
    this.#cleanUps.push(cleanUp);
  }

  async #start(kubeconfig) {
    const { bin, etcd } = this.options;
    if (!kubeconfig) {
      this.kubernetes = await createKubernetes({
        bin,
        dir: join(this.dir, 'kubernetes'),
        etcdCommand: etcd,
        watchCache: true,
        // No collector runs here, and Zalando's operator would wait for one whenever it replaces a StatefulSet.
        apiServerArgs: ['--enable-garbage-collector=false'],
      });
      this.afterwards(this.kubernetes.stop);
      await this.kubernetes.start();
    }
    this.kubeconfig = kubeconfig ?? this.kubernetes.kubeconfig;
    this.kubectl = createKubectl(bin, this.kubeconfig);
    const config = loadKubeConfig({ file: this.kubeconfig });
    const onRequest = (method) => this.#ownRequests[method === 'GET' ? 'reads' : 'writes']++;
    this.kube = new KubeClient(config, { userAgent: 'bench', manager: 'bench', onRequest });
    /** For watches and metrics, which the server's counters below leave out. */
    this.uncounted = new KubeClient(config, { userAgent: 'bench', manager: 'bench' });
    /** For the floor: more requests at once only cost handshakes. */
    this.narrow = new KubeClient(config, { userAgent: 'bench', manager: 'bench', onRequest, connections: 16 });
    this.afterwards(() => Promise.all([this.kube, this.uncounted, this.narrow].map((client) => client.close())));
    await this.kube.create(resources.Namespace, { metadata: { name: this.namespace } });
  }

  async startPostgres() {
    const postgres = await createPostgres({
      bin: this.options.bin,
      dir: join(this.dir, 'postgres'),
      settings: {
        max_connections: '400',
        shared_preload_libraries: 'pg_stat_statements',
        'pg_stat_statements.max': '50000',
      },
    });
    this.afterwards(() => postgres.kill());
    await postgres.start();
    const stringData = { username: postgres.user, password: postgres.password };
    await this.kube.create(resources.Secret, { metadata: { namespace: this.namespace, name: 'admin' }, stringData });
    const { host, port, user, password } = postgres;
    const client = new pg.Client({ host, port, user, password }).on('error', () => {});
    await client.connect();
    await this.countSqlThrough(client);
    return postgres;
  }

  /** From now on `measure` counts statements too, apart from those of this client and of the user `app`. */
  async countSqlThrough(client) {
    await client.query('SET pg_stat_statements.track = none; CREATE EXTENSION IF NOT EXISTS pg_stat_statements');
    this.#sqlCounter = client;
  }

  /** Since the server started, or the last `measure` did. */
  async statements() {
    const { rows } = await this.#sqlCounter.query(
      "SELECT coalesce(sum(calls), 0)::int AS calls FROM pg_stat_statements WHERE userid::regrole::text <> 'app'",
    );
    return rows[0].calls;
  }

  /** Requests so far by the API server's own count, less the benchmark's. Watches and Leases are left out. */
  async requests() {
    const metrics = await (await this.uncounted.transport.send({ method: 'GET', path: '/metrics' })).text();
    const total = { reads: -this.#ownRequests.reads, writes: -this.#ownRequests.writes };
    for (const [line, resource, verb, count] of metrics.matchAll(
      /^apiserver_request_total\{.*?resource="(\w*)".*?verb="(\w+)".*\} (\S+)$/gm,
    )) {
      // The bed's provisioner never stops listing the claims of all namespaces.
      if (resource === 'persistentvolumeclaims' && line.includes('scope="cluster"')) continue;
      if (counted.test(resource) && verb !== 'WATCH')
        total[['GET', 'LIST'].includes(verb) ? 'reads' : 'writes'] += Number(count);
    }
    return total;
  }

  /** Waits until the operator has stopped making requests. */
  async quiet(forMs = 1500) {
    for (let before = ''; ; await sleep(forMs)) {
      const now = JSON.stringify(await this.requests());
      if (now === before) return;
      before = now;
    }
  }

  /**
   * Times `action`. The costs include whatever the operator does after the result is there, such as status writes:
   * `lateWrites` says how much that is.
   */
  async measure(operator, action) {
    await this.quiet();
    await this.#sqlCounter?.query('SELECT pg_stat_statements_reset()');
    const [requests, cpu] = [await this.requests(), operator?.cpuSeconds()];
    const seconds = await timed(action);
    const inTime = await this.requests();
    await this.quiet();
    const { reads, writes } = await this.requests();
    const used = operator && { cpuSeconds: operator.cpuSeconds() - cpu, peakMB: operator.peakMB() };
    const sql = this.#sqlCounter && { sql: await this.statements() };
    const lateWrites = writes - inTime.writes;
    return { seconds, reads: reads - requests.reads, writes: writes - requests.writes, lateWrites, ...sql, ...used };
  }

  /** For an action that returns many latencies. The costs and `totalSeconds` are those of them all. */
  async measureLatencies(operator, action) {
    let times = [];
    const { seconds: totalSeconds, ...costs } = await this.measure(operator, async () => {
      times = await action();
    });
    return { seconds: percentile(times, 0.99), p50: median(times), samples: times.length, totalSeconds, ...costs };
  }
}

export async function timed(action) {
  const started = performance.now();
  await action();
  return (performance.now() - started) / 1000;
}
