import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { installCrds } from '../../services/sandbox/kubectl.ts';
import { reservePort } from '../../services/sandbox/ports.ts';
import { run } from '../../services/sandbox/programs.ts';
import { createRedis } from '../../services/sandbox/redis.ts';
import { probeHttp, Server } from '../../services/sandbox/server.ts';
import { crds } from '../../shared/contract/crds.ts';
import { resources } from '../../shared/kube/resources.ts';

const pgherdBin = resolve('dist/pgherd.js');

/** As in the image. The variable is for a profile. */
const nodeOptions =
  process.env.PGHERD_BENCH_NODE_OPTIONS ?? /NODE_OPTIONS=(\S+)/.exec(readFileSync('Dockerfile', 'utf8'))[1];

/** Both operators get these. Left on, the first would call a host that does not exist, and the second make load balancers. */
const sharedConfig = {
  enable_teams_api: 'false',
  enable_master_load_balancer: 'false',
  inherited_annotations: 'environment',
};

const procFile = (server, name) => readFileSync(`/proc/${server.pid}/${name}`, 'utf8');

function cpuOf(server) {
  const fields = procFile(server, 'stat').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

const megabytes = (server, field) =>
  Number(procFile(server, 'status').match(new RegExp(`${field}:\\s+(\\d+)`))[1]) / 1024;

/** An operator's processes. Redis is one of pgherd's. */
class Operator {
  constructor(stack, env) {
    this.stack = stack;
    this.processes = [];
    const { kubeconfig, namespace } = stack;
    this.env = {
      KUBECONFIG: kubeconfig,
      OPERATOR_NAMESPACE: namespace,
      WATCHED_NAMESPACE: namespace,
      CONFIG_MAP_NAME: 'operator',
      ...env,
    };
    stack.afterwards(() => Promise.all(this.processes.map((server) => server.kill())));
  }

  add(name, command, args, url, env = {}) {
    const logFile = join(this.stack.dir, `${name}-${this.processes.length}.log`);
    const server = new Server({
      name,
      command,
      args,
      logFile,
      spawnOptions: { env: { ...this.env, ...env } },
      probe: () => probeHttp(url),
    });
    this.processes.push(server);
    return server;
  }

  async addPgherd(services = [], env = {}) {
    const port = await reservePort();
    const url = `http://127.0.0.1:${port}`;
    const server = this.add('pgherd', process.execPath, [pgherdBin, 'run', ...services], `${url}/readyz`, {
      PGHERD_HTTP_PORT: String(port),
      ...env,
    });
    await server.start();
    return Object.assign(server, { url });
  }

  cli(...args) {
    const env = { ...this.env, NODE_OPTIONS: undefined, PGHERD_DASHBOARD_URL: this.main.url };
    return run(process.execPath, [pgherdBin, ...args], { env, maxBuffer: 2 ** 30 });
  }

  #sum(measure, processes = this.processes) {
    return processes.reduce((sum, server) => sum + measure(server), 0);
  }

  cpuSeconds = (processes) => this.#sum(cpuOf, processes);
  peakMB = () => this.#sum((server) => megabytes(server, 'VmHWM'));
  residentMB = () => this.#sum((server) => megabytes(server, 'VmRSS'));
}

const configure = ({ kube, namespace }, data) =>
  kube.create(resources.ConfigMap, { metadata: { namespace, name: 'operator' }, data: { ...sharedConfig, ...data } });

export async function startPgherd(stack, { config = {}, services = [] } = {}) {
  const redis = await createRedis({ bin: stack.options.bin, dir: join(stack.dir, 'redis') });
  await Promise.all([
    redis.start(),
    installCrds(stack.kubectl, crds()),
    configure(stack, { external_allowed_hosts: '127.0.0.1', ...config }),
  ]);
  const operator = new Operator(stack, { REDIS_URL: redis.url, NODE_OPTIONS: nodeOptions });
  operator.processes.push(redis);
  return Object.assign(operator, { redis, main: await operator.addPgherd(services) });
}

async function startZalando(stack, tuned, { config = {} } = {}) {
  const { peer, peerWorkers } = stack.options;
  const port = await reservePort();
  const tuning = tuned && { workers: peerWorkers, debug_logging: 'false', resource_check_interval: '200ms' };
  // It replaces the CRD with its own, but exits if there is none to replace.
  await installCrds(stack.kubectl, crds());
  await configure(stack, { api_port: String(port), ...tuning, ...config });
  const operator = new Operator(stack, {});
  const limits = tuned ? ['-kubeqps', '10000', '-kubeburst', '20000'] : [];
  const main = operator.add(
    'zalando',
    peer,
    ['-outofcluster', '-kubeconfig', stack.kubeconfig, ...limits],
    `http://127.0.0.1:${port}/readyz/`,
  );
  await main.start();
  return Object.assign(operator, { main });
}

export const contenders = {
  pgherd: startPgherd,
  tuned: (stack, options) => startZalando(stack, true, options),
  stock: (stack, options) => startZalando(stack, false, options),
};

/** Who goes first changes with each repeat. */
export const inTurn = (repeat: number) => (repeat % 2 === 0 ? ['tuned', 'pgherd'] : ['pgherd', 'tuned']);
