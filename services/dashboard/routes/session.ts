import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import type { SessionAnswer } from '../../../shared/contract/api.ts';
import type { Caller } from '../auth/caller.ts';
import { cookieNameFor } from '../auth/gate.ts';
import { closeSession, openSession, sessionSeconds } from '../auth/sessions.ts';
import type { Dashboard } from '../dashboard.ts';

const signInSchema = z.object({
  token: z
    .string()
    .trim()
    .transform((pasted) => pasted.replace(/^Bearer\s+/i, '')),
});

async function describe(caller: Caller): Promise<SessionAnswer> {
  return { user: caller.name, clusterWide: await caller.mayEverywhere('list') };
}

export function sessionRoutes(app: FastifyInstance, { gate, redis }: Dashboard): void {
  app.get('/api/session', async (request) => describe(await gate.callerOf(request)));

  app.post('/api/session', async (request, reply) => {
    gate.demandRedis();
    const { token } = signInSchema.parse(request.body);
    const caller = await gate.callerWith(token);
    reply.setCookie(cookieNameFor(request), await openSession(redis, token), {
      path: '/',
      httpOnly: true,
      sameSite: 'strict',
      // TLS ends at a proxy, so only the browser knows of it.
      secure: request.headers.origin?.startsWith('https:'),
      maxAge: sessionSeconds,
    });
    return describe(caller);
  });

  app.delete('/api/session', async (request, reply) => {
    gate.demandRedis();
    const session = request.cookies[cookieNameFor(request)];
    if (session) await closeSession(redis, session);
    reply.clearCookie(cookieNameFor(request), { path: '/' });
    return {};
  });
}
