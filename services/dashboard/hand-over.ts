import type { FastifyInstance } from 'fastify';
import type { Handler } from '../../shared/runtime/http.ts';

/** Passes requests to an application that is built for the first of them. */
export function handOver(build: () => Promise<FastifyInstance>): Handler {
  let building: Promise<FastifyInstance> | undefined;
  return async (request, response) => {
    building ??= build();
    const app = await building;
    await app.ready();
    app.routing(request, response);
  };
}
