import { readFile } from 'node:fs/promises';
import type { RequestOptions } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { createSecureContext } from 'node:tls';
import type { KubeConfig } from '@kubernetes/client-node';
import { Agent, type Dispatcher, ProxyAgent } from 'undici';
import { KubeError } from './errors.ts';
import { forgetToken } from './kubeconfig.ts';

export interface Request {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  query?: Record<string, string | number | boolean | undefined>;
  headers?: Record<string, string>;
  body?: unknown;
  /** How long the response body may stay silent. */
  silenceMs?: number;
  signal?: AbortSignal;
}

export interface TransportOptions {
  userAgent?: string;
  /** Refuses all but GET. */
  readOnly?: boolean;
  /** Further requests wait for one of these. Not for a client that watches, or holds a Lease. */
  connections?: number;
  /** Called once per attempt, with status 0 where no answer came. */
  onRequest?: (method: string, status: number) => void;
}

interface Session {
  dispatcher: Dispatcher;
  headers: Record<string, string>;
  certificate: string;
}

const deadlineMs = 10_000;
const credentialsMaxAgeMs = 10_000;
const maxAttempts = 4;
/** When a peer vanishes, each connection that was kept for it costs some request its whole deadline. */
const idleMs = 5000;

/**
 * Sends plain JSON over kept-alive HTTP/1.1 connections. client-node supplies only the credentials: its own client
 * shakes hands for each request and drops fields that its models lack.
 */
export class Transport {
  readonly #kubeConfig: KubeConfig;
  readonly #options: TransportOptions;
  readonly #server: URL;
  readonly #proxyUrl: string | undefined;
  #session: Promise<Session> | undefined;
  #current: Session | undefined;
  #sessionExpires = 0;

  constructor(kubeConfig: KubeConfig, options: TransportOptions) {
    const cluster = kubeConfig.getCurrentCluster();
    if (!cluster) throw new Error('the kubeconfig has no current context; set KUBECONFIG or choose a context');
    this.#kubeConfig = kubeConfig;
    this.#options = options;
    this.#server = new URL(cluster.server);
    this.#proxyUrl = cluster.proxyUrl;
  }

  /** Returns the body of a successful response. Throttling and an expired token are retried. */
  async send(request: Request): Promise<Dispatcher.ResponseData['body']> {
    if (request.method !== 'GET') this.assertWritable(`${request.method} ${request.path}`);
    for (let attempt = 1; ; attempt++) {
      const { statusCode, headers, body } = await this.#attempt(request);
      if (statusCode < 300) return body;
      const error = refusal(statusCode, await body.text());
      if (statusCode === 401 && attempt === 1) {
        forgetToken(this.#kubeConfig);
        this.#sessionExpires = 0;
      } else if (statusCode === 429 && attempt < maxAttempts) await sleep(retryAfterMs(headers['retry-after']));
      else throw error;
    }
  }

  assertWritable(what: string): void {
    if (this.#options.readOnly) throw new Error(`a read-only client refused to ${what}`);
  }

  async close(): Promise<void> {
    await this.#current?.dispatcher.destroy();
  }

  async #attempt({ method, path, query = {}, headers, body, silenceMs, signal }: Request) {
    const session = await this.#authenticate();
    try {
      const response = await session.dispatcher.request({
        origin: this.#server.origin,
        path: this.#server.pathname.replace(/\/$/, '') + path,
        query: Object.fromEntries(Object.entries(query).filter(([, value]) => value !== undefined)),
        method,
        headers: { ...session.headers, ...headers },
        body: body === undefined ? undefined : JSON.stringify(body),
        headersTimeout: deadlineMs,
        bodyTimeout: silenceMs ?? deadlineMs,
        signal,
      });
      this.#options.onRequest?.(method, response.statusCode);
      return response;
    } catch (cause) {
      if (signal?.aborted) throw cause;
      this.#options.onRequest?.(method, 0);
      const { message, code } = cause as NodeJS.ErrnoException;
      throw new Error(`the Kubernetes API at ${this.#server.origin} did not answer: ${message || code}`, { cause });
    }
  }

  #authenticate(): Promise<Session> {
    if (!this.#session || performance.now() >= this.#sessionExpires) {
      this.#sessionExpires = performance.now() + credentialsMaxAgeMs;
      this.#session = this.#openSession();
    }
    return this.#session;
  }

  async #openSession(): Promise<Session> {
    const https: RequestOptions = {};
    await this.#kubeConfig.applyToHTTPSOptions(https);
    const headers: Record<string, string> = {
      ...(https.headers as Record<string, string> | undefined),
      ...(https.auth ? { authorization: `Basic ${Buffer.from(https.auth).toString('base64')}` } : {}),
      'user-agent': this.#options.userAgent ?? 'pgherd',
      'content-type': 'application/json',
    };
    // client-node goes on sending a replaced token for up to a minute.
    const tokenFile: unknown = this.#kubeConfig.getCurrentUser()?.authProvider?.config?.tokenFile;
    if (typeof tokenFile === 'string') headers.Authorization = `Bearer ${(await readFile(tokenFile, 'utf8')).trim()}`;
    const certificate = `${https.ca}${https.cert}`;
    const reusable = this.#current?.certificate === certificate ? this.#current.dispatcher : undefined;
    if (!reusable) void this.#current?.dispatcher.close().catch(() => {});
    const dispatcher = reusable ?? this.#connect(https);
    this.#current = { dispatcher, headers, certificate };
    return this.#current;
  }

  #connect({ ca, cert, key, rejectUnauthorized, servername }: RequestOptions): Dispatcher {
    // Without a context, each new connection would parse the certificates again.
    const tls = { secureContext: createSecureContext({ ca, cert, key }), rejectUnauthorized, servername };
    const { connections } = this.#options;
    const timeouts = { keepAliveTimeout: idleMs, keepAliveMaxTimeout: idleMs, connectTimeout: deadlineMs };
    // Over HTTP/2, one connection that goes silent would stall every request.
    const options = { connections, allowH2: false, ...timeouts };
    if (this.#proxyUrl) return new ProxyAgent({ ...options, uri: this.#proxyUrl, requestTls: tls });
    return new Agent({ ...options, connect: tls });
  }
}

function retryAfterMs(header: string | string[] | undefined): number {
  return Math.min(Number(header) || 1, 5) * 1000;
}

function refusal(status: number, text: string): KubeError {
  try {
    const { reason, message } = JSON.parse(text) as { reason?: string; message?: string };
    return new KubeError(status, reason || `Http${status}`, message ?? text);
  } catch {
    // Proxies, and the API server for a path that it does not know, answer in plain text.
    return new KubeError(
      status,
      `Http${status}`,
      `the Kubernetes API answered ${status}: ${text.trim().slice(0, 200)}`,
    );
  }
}
