import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import type { Registry } from 'prom-client';
import { messageOf } from './retry.ts';

export type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

interface Pages {
  metrics: Registry;
  /** What keeps the process from being ready. */
  waitingFor(): string[];
  /** Answers for every other path. */
  others: Handler | undefined;
}

/** Longer than a load balancer keeps an idle connection, so that it never sends a request into one that is closing. */
const keepAliveTimeout = 72_000;

function answer(response: ServerResponse, status: number, text: string, type = 'text/plain; charset=utf-8'): void {
  response.writeHead(status, { 'content-type': type }).end(text);
}

async function route({ metrics, waitingFor, others }: Pages, request: IncomingMessage, response: ServerResponse) {
  switch (request.url?.split('?', 1)[0]) {
    case '/metrics':
      return answer(response, 200, await metrics.metrics(), metrics.contentType);
    case '/healthz':
      return answer(response, 200, 'ok');
    case '/readyz': {
      const missing = waitingFor().join(', ');
      return missing ? answer(response, 503, `waiting for ${missing}`) : answer(response, 200, 'ok');
    }
    default:
      return others ? others(request, response) : answer(response, 404, 'this process does not run the dashboard');
  }
}

/** Serves the probes and the metrics, and returns its address. A web framework would only slow down every start. */
export async function listen(host: string, port: number, pages: Pages): Promise<string> {
  const server = createServer({ keepAliveTimeout }, (request, response) =>
    route(pages, request, response).catch((error) => answer(response, 500, messageOf(error))),
  );
  await once(server.listen(port, host), 'listening');
  const bound = server.address() as AddressInfo;
  return `http://${isIPv6(bound.address) ? `[${bound.address}]` : bound.address}:${bound.port}`;
}
