import { generateKeyPairSync } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Agent, request } from 'undici';
import { stringify } from 'yaml';
import { createCertificates } from './certificates.ts';
import { kept, keptPassword, keptPort } from './kept.ts';
import { loopback, reservePort } from './ports.ts';
import { probeHttp, Server } from './server.ts';

export interface KubernetesOptions {
  bin: string;
  dir: string;
  /** Another etcd than the pinned one. */
  etcdCommand?: string;
  /** Needs etcd 3.5: on 3.4 the cache fails every watch that names no resourceVersion. */
  watchCache?: boolean;
  /** Further arguments of kube-apiserver. They override ours. */
  apiServerArgs?: string[];
  /** The environment of both servers. */
  env?: Record<string, string>;
}

export interface Kubernetes {
  etcd: Server;
  apiServer: Server;
  url: string;
  caFile: string;
  /** The administrator's bearer token, and a kubeconfig that holds it. */
  token: string;
  kubeconfig: string;
  start(): Promise<void>;
  stop(): Promise<void>;
}

/** etcd and an API server with RBAC and service-account tokens; no controllers and no pods. Not yet started. */
export async function createKubernetes(options: KubernetesOptions): Promise<Kubernetes> {
  const { bin, dir, watchCache = false, apiServerArgs = [], env = {} } = options;
  const { etcd, etcdUrl } = await createEtcd(options);
  const port = await keptPort(join(dir, 'port'));
  const url = `https://${loopback}:${port}`;
  const { caFile, certFile, keyFile } = await createCertificates(bin, join(dir, 'tls'));
  const token = keptPassword(join(dir, 'token'));
  const tokenFile = join(dir, 'tokens.csv');
  kept(tokenFile, () => `${token},admin,admin,system:masters\n`);
  const signingKeyFile = join(dir, 'service-account.key');
  kept(signingKeyFile, newSigningKey);
  const kubeconfig = join(dir, 'kubeconfig');
  writeKubeconfig(kubeconfig, { url, caFile, token });

  const apiServer = new Server({
    name: 'kube-apiserver',
    command: join(bin, 'kube-apiserver'),
    args: [
      `--etcd-servers=${etcdUrl}`,
      `--bind-address=${loopback}`,
      `--advertise-address=${loopback}`,
      `--secure-port=${port}`,
      `--tls-cert-file=${certFile}`,
      `--tls-private-key-file=${keyFile}`,
      `--token-auth-file=${tokenFile}`,
      '--authorization-mode=RBAC',
      '--service-account-issuer=https://kubernetes.default.svc',
      `--service-account-key-file=${signingKeyFile}`,
      `--service-account-signing-key-file=${signingKeyFile}`,
      '--service-cluster-ip-range=10.96.0.0/16',
      '--endpoint-reconciler-type=none',
      // Each waits for a controller that does not run here: one to make ServiceAccounts, one to release claims.
      '--disable-admission-plugins=ServiceAccount,StorageObjectInUseProtection',
      `--watch-cache=${watchCache}`,
      ...apiServerArgs,
    ],
    logFile: join(dir, 'kube-apiserver.log'),
    spawnOptions: { env },
    // All of its state is in etcd, and an orderly shutdown waits up to a minute for open watches.
    stopSignal: 'SIGKILL',
    // The namespace appears a moment after the server calls itself ready.
    probe: async () => {
      await probeApi('/readyz');
      await probeApi('/api/v1/namespaces/default');
    },
  });

  async function probeApi(path: string): Promise<void> {
    const dispatcher = new Agent({ connect: { ca: readFileSync(caFile) } });
    try {
      const headers = { authorization: `Bearer ${token}` };
      const { statusCode } = await request(url + path, { dispatcher, headers, signal: AbortSignal.timeout(5000) });
      if (statusCode !== 200) throw new Error(`${path} answered ${statusCode}`);
    } finally {
      await dispatcher.destroy();
    }
  }

  async function start() {
    await etcd.start();
    await apiServer.start();
  }

  async function stop() {
    await apiServer.stop();
    await etcd.stop();
  }

  return { etcd, apiServer, url, caFile, token, kubeconfig, start, stop };
}

async function createEtcd({ bin, dir, etcdCommand = join(bin, 'etcd'), env }: KubernetesOptions) {
  const etcdUrl = `http://${loopback}:${await reservePort()}`;
  const peerUrl = `http://${loopback}:${await reservePort()}`;
  const etcd = new Server({
    name: 'etcd',
    command: etcdCommand,
    args: [
      `--data-dir=${join(dir, 'etcd')}`,
      `--listen-client-urls=${etcdUrl}`,
      `--advertise-client-urls=${etcdUrl}`,
      `--listen-peer-urls=${peerUrl}`,
      `--initial-advertise-peer-urls=${peerUrl}`,
      `--initial-cluster=default=${peerUrl}`,
    ],
    logFile: join(dir, 'etcd.log'),
    // etcd 3.4 starts on ARM only when told to.
    spawnOptions: { env: { ...env, ...(process.arch === 'arm64' && { ETCD_UNSUPPORTED_ARCH: 'arm64' }) } },
    probe: () => probeHttp(`${etcdUrl}/health`),
  });
  return { etcd, etcdUrl };
}

function newSigningKey(): string {
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  return privateKey.export({ type: 'sec1', format: 'pem' }).toString();
}

export interface KubeAccess {
  url: string;
  caFile: string;
  token: string;
  namespace?: string;
}

export function writeKubeconfig(file: string, { url, caFile, token, namespace = 'default' }: KubeAccess): void {
  const name = 'pgherd-sandbox';
  const kubeconfig = {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    contexts: [{ name, context: { cluster: name, user: name, namespace } }],
    clusters: [{ name, cluster: { server: url, 'certificate-authority-data': readFileSync(caFile, 'base64') } }],
    users: [{ name, user: { token } }],
  };
  writeFileSync(file, stringify(kubeconfig), { mode: 0o600 });
}
