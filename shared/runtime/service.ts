import type { FastifyInstance } from 'fastify';
import type { Redis } from 'ioredis';
import type { Logger } from 'pino';
import type { Registry } from 'prom-client';
import type { KubeClient } from '../kube/client.ts';
import type { Settings } from './settings.ts';

/** What the entry point builds once and hands to each service of the process. */
export interface Runtime {
  settings: Settings;
  log: Logger;
  redis: Redis;
  /** Built on first use: the dispatcher needs no Kubernetes credentials. */
  kube(): KubeClient;
  /** Starts listening after every service has added its routes. */
  http: FastifyInstance;
  /** Served at `/metrics`. */
  metrics: Registry;
  /** Aborts when the process is asked to stop. */
  signal: AbortSignal;
}

export interface Service {
  /** Resolves once the signal has aborted and the service has wound down. */
  stopped: Promise<void>;
  isReady(): boolean;
}

export type StartService = (runtime: Runtime) => Service | Promise<Service>;
