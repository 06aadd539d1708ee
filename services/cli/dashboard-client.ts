import type { RequestOptions } from 'node:https';
import { Agent } from 'undici';
import { z } from 'zod';
import type { KubeClient } from '../../shared/kube/client.ts';
import { forgetToken } from '../../shared/kube/kubeconfig.ts';
import { forwardPort, type Tunnel } from '../../shared/kube/port-forward.ts';
import { resources } from '../../shared/kube/resources.ts';
import { messageOf } from '../../shared/runtime/retry.ts';
import type { DashboardOptions } from './options.ts';

const dashboardPods = 'app.kubernetes.io/name=pgherd,app.kubernetes.io/component in (dashboard,all)';

/** The dashboard understood the request and will not serve it, so trying again is of no use. */
export class DashboardRefusal extends Error {}

/** Calls the dashboard's API at a given address, or else through a port-forward. */
export class DashboardClient {
  readonly #kube: KubeClient;
  readonly #options: DashboardOptions;
  readonly #agent = new Agent({ headersTimeout: 120_000 });
  #tunnel: Tunnel | undefined;

  constructor(kube: KubeClient, options: DashboardOptions) {
    this.#kube = kube;
    this.#options = options;
  }

  async call<T>(method: 'GET' | 'POST', path: string, answer: z.ZodType<T>, query: object = {}): Promise<T> {
    let response = await this.#send(method, path, query);
    if (response.statusCode === 401 && !this.#options.token) {
      forgetToken(this.#kube.kubeConfig);
      response = await this.#send(method, path, query);
    }
    const { origin, statusCode, json } = response;
    const parsed = answer.safeParse(json);
    if (statusCode === 200 && parsed.success) return parsed.data;
    const message =
      z.object({ error: z.string() }).safeParse(json).data?.error ??
      `${origin} answered ${statusCode}, and not as this release's dashboard does`;
    throw statusCode < 500 ? new DashboardRefusal(message) : new Error(message);
  }

  close(): Promise<void> {
    return this.#agent.destroy();
  }

  async #send(method: 'GET' | 'POST', path: string, query: object) {
    const headers = { authorization: await this.#authorization() };
    const origin = await this.#origin();
    const given = Object.fromEntries(Object.entries(query).filter(([, value]) => value !== undefined));
    const { statusCode, body } = await this.#agent
      .request({ origin, method, path, query: given, headers })
      .catch((error) => {
        const reason = this.#tunnel?.failure ? `the port-forward failed: ${this.#tunnel.failure}` : messageOf(error);
        // The pod may have been replaced.
        this.#tunnel = undefined;
        throw new Error(`cannot reach the dashboard: ${reason}`);
      });
    return { origin, statusCode, json: await body.json().catch(() => undefined) };
  }

  /** Asked for at each call, because the tokens of exec plugins expire. */
  async #authorization(): Promise<string> {
    if (this.#options.token) return `Bearer ${this.#options.token.trim()}`;
    const https: RequestOptions = {};
    await this.#kube.kubeConfig.applyToHTTPSOptions(https);
    const header = (https.headers as Record<string, string> | undefined)?.Authorization;
    if (header) return header;
    throw new Error(
      'the dashboard needs a token, and the kubeconfig has none; pass --token "$(kubectl create token SERVICE_ACCOUNT)"',
    );
  }

  async #origin(): Promise<string> {
    if (this.#options.dashboard) return originOf(this.#options.dashboard);
    this.#tunnel ??= await this.#openTunnel();
    return `http://127.0.0.1:${this.#tunnel.port}`;
  }

  /** It never searches other namespaces: any tenant could label a pod like the dashboard's, and collect tokens. */
  async #openTunnel(): Promise<Tunnel> {
    const namespace = this.#options.operatorNamespace;
    const advice = 'name its namespace with --operator-namespace, or its address with --dashboard';
    const pods = await this.#kube.list(resources.Pod, { namespace, labels: dashboardPods }).catch((error) => {
      throw new Error(`cannot look for the dashboard (${messageOf(error)}); ${advice}`);
    });
    const pod = pods.find(({ metadata, status }) => status?.phase === 'Running' && !metadata.deletionTimestamp);
    if (!pod) throw new Error(`no dashboard runs in the namespace ${namespace}; ${advice}`);
    const port = pod.spec?.containers.flatMap(({ ports = [] }) => ports).find(({ name }) => name === 'http');
    return forwardPort(this.#kube, pod.metadata, port?.containerPort ?? 8080);
  }
}

function originOf(address: string): string {
  if (!/^https?:\/\//.test(address) || !URL.canParse(address)) {
    throw new Error(`the dashboard's address must be a URL such as https://pgherd.example.com, not "${address}"`);
  }
  const { origin, protocol, hostname } = new URL(address);
  if (protocol === 'http:' && !/^(localhost|127\.0\.0\.1|\[::1\])$|\.svc(\.cluster\.local)?$/.test(hostname)) {
    throw new Error(`a token would cross the network unencrypted on its way to ${origin}; use https`);
  }
  return origin;
}
