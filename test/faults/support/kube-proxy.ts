import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { Agent } from 'undici';
import { loopback, reservePort } from '../../../services/sandbox/ports.ts';

export interface Call {
  method: string;
  /** Without the query. */
  path: string;
  body: string;
  authorization: string | undefined;
  isWatch: boolean;
  isWrite: boolean;
  /** The API server's status, once it is known. Undefined if the call was refused here, or got no answer. */
  answered: Promise<number | undefined>;
}

/** Answers in the API server's place with an HTTP status, or lets the call pass. It may take its time. */
export type Interceptor = (call: Call) => number | undefined | Promise<number | undefined>;

const reasons = { 401: 'Unauthorized', 410: 'Expired', 429: 'TooManyRequests', 500: 'InternalError' };

/** Stands between pgherd and the API server, and sees each request. */
export class KubeProxy {
  readonly #origin: string;
  readonly #watchAgent: Agent;
  /** It has few connections, since a burst of handshakes would starve a small machine. */
  readonly #agent: Agent;
  readonly #interceptors = new Set<Interceptor>();
  readonly #watches = new Set<ServerResponse>();
  readonly #listener = createServer({ keepAliveTimeout: 120_000 }, (request, response) =>
    this.#serve(request, response).catch(() => response.destroy()),
  );
  port = 0;

  constructor({ url, caFile }: { url: string; caFile: string }) {
    this.#origin = url;
    const options = { connect: { ca: readFileSync(caFile) }, keepAliveTimeout: 60_000, allowH2: false };
    this.#watchAgent = new Agent(options);
    this.#agent = new Agent({ ...options, connections: 12 });
  }

  async start() {
    this.port = await reservePort();
    await once(this.#listener.listen(this.port, loopback), 'listening');
    return this;
  }

  /** Returns the function that removes the interceptor. */
  intercept(interceptor: Interceptor) {
    this.#interceptors.add(interceptor);
    return () => void this.#interceptors.delete(interceptor);
  }

  /** A watch that is open outlasts whatever would refuse a new one. */
  cutWatches() {
    for (const response of this.#watches) response.destroy();
  }

  async close() {
    this.#listener.close().closeAllConnections();
    await Promise.all([this.#agent.destroy(), this.#watchAgent.destroy()]);
  }

  async #serve(request: IncomingMessage, response: ServerResponse) {
    const { method = 'GET', url = '/' } = request;
    const { host: _host, connection: _connection, ...headers } = request.headers;
    const { pathname: path, searchParams } = new URL(url, this.#origin);
    const body = await text(request);
    const isWatch = searchParams.has('watch');
    // Reviews store nothing, and the Lease is renewed even at rest.
    const isWrite = method !== 'GET' && !searchParams.has('dryRun') && !/reviews$|\/leases\b/.test(path);
    const gone = new AbortController();
    response.once('close', () => {
      this.#watches.delete(response);
      if (!response.writableFinished) gone.abort();
    });

    let settle = (_status?: number) => {};
    const answered = new Promise<number | undefined>((resolve) => {
      settle = resolve;
    });
    const call = { method, path, body, authorization: headers.authorization, isWatch, isWrite, answered };
    for (const interceptor of this.#interceptors) {
      const code = await interceptor(call);
      if (!code) continue;
      settle();
      return refuse(response, code, isWatch);
    }
    if (isWatch) this.#watches.add(response);
    // A write that has left its sender arrives, even if the sender has died since.
    const signal = isWrite ? undefined : gone.signal;
    const agent = isWatch ? this.#watchAgent : this.#agent;
    const answering = agent.request({ origin: this.#origin, path: url, method, headers, body, signal });
    answering.then(
      ({ statusCode }) => settle(statusCode),
      () => settle(),
    );
    const answer = await answering;
    response.writeHead(answer.statusCode, answer.headers).flushHeaders();
    await pipeline(answer.body, response);
  }
}

function refuse(response: ServerResponse, code: number, isWatch: boolean) {
  const status = { kind: 'Status', status: 'Failure', code, reason: reasons[code], message: `injected ${code}` };
  // The API server tells of an expired version inside the stream, and may be slow to close that.
  if (isWatch && code === 410) response.write(`${JSON.stringify({ type: 'ERROR', object: status })}\n`);
  else response.writeHead(code, { 'retry-after': '1' }).end(JSON.stringify(status));
}
