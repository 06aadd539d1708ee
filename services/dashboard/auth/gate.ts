import { hash } from 'node:crypto';
import type { FastifyRequest } from 'fastify';
import { LRUCache } from 'lru-cache';
import { KubeClient } from '../../../shared/kube/client.ts';
import { hasStatus, unless } from '../../../shared/kube/errors.ts';
import { reviewAccess, reviewSelf, reviewToken, withToken } from '../../../shared/kube/reviews.ts';
import type { Runtime } from '../../../shared/runtime/service.ts';
import { HttpError } from '../http-error.ts';
import { Caller, reviewTtlMs } from './caller.ts';
import { tokenOfSession } from './sessions.ts';

/** Browsers share cookies among the ports of a host, and two port-forwards must not sign each other out. */
export const cookieNameFor = (request: FastifyRequest) => `pgherd-session${request.port ? `-${request.port}` : ''}`;

/** Finds out who is asking. Every route that gives data starts here. */
export class Gate {
  readonly #runtime: Runtime;
  readonly #callers = new LRUCache<string, Caller, string>({
    max: 1000,
    ttl: reviewTtlMs,
    fetchMethod: (_key, _stale, { context: token }) => this.#identify(token),
  });

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
  }

  async callerOf(request: FastifyRequest): Promise<Caller> {
    this.demandRedis();
    const bearer = /^Bearer +(.+)$/i.exec(request.headers.authorization ?? '')?.[1];
    const session = request.cookies[cookieNameFor(request)];
    const token = bearer ?? (session && (await tokenOfSession(this.#runtime.redis, session)));
    if (!token) throw new HttpError(401, 'sign in, or send a Kubernetes token as "Authorization: Bearer <token>"');
    return this.callerWith(token);
  }

  async callerWith(token: string): Promise<Caller> {
    const wellFormed = /^[!-~]+$/.test(token);
    const caller = wellFormed && (await this.#callers.fetch(hash('sha256', token), { context: token }));
    if (!caller) throw new HttpError(401, 'Kubernetes does not accept this token; it may have expired');
    return caller;
  }

  /** A command would wait for Redis to come back, and the person would see nothing meanwhile. */
  demandRedis(): void {
    if (this.#runtime.redis.status !== 'ready') throw new HttpError(503, 'the dashboard cannot reach Redis');
  }

  async #identify(token: string): Promise<Caller | undefined> {
    const ours = this.#runtime.kube();
    const theirs = new KubeClient(withToken(ours.kubeConfig, token), { manager: 'pgherd-dashboard' });
    try {
      const user = await reviewToken(ours, token);
      return user && new Caller(user.username, theirs, (access) => reviewAccess(ours, access, user));
    } catch (error) {
      if (!hasStatus(error, 403)) throw error;
    }
    // An installation without cluster-wide rights may not review others, but any token may ask about itself.
    const user = await unless([401, 403], reviewSelf(theirs));
    return user && new Caller(user.username, theirs, (access) => reviewAccess(theirs, access));
  }
}
