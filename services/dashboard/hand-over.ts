import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';

/** Passes requests to an application that is built for the first of them. Fastify takes no routes once it listens. */
export function handOver(build: () => Promise<FastifyInstance>) {
  let building: Promise<FastifyInstance> | undefined;
  return async (request: FastifyRequest, reply: FastifyReply): Promise<void> => {
    building ??= build();
    const app = await building;
    await app.ready();
    reply.hijack();
    app.routing(request.raw, reply.raw);
  };
}
