import type { Redis } from 'ioredis';
import type { Logger } from 'pino';
import type { Registry } from 'prom-client';
import type { KubeClient } from '../kube/client.ts';
import type { Handler } from './http.ts';
import type { Settings } from './settings.ts';

/** What the entry point builds once and hands to each service of the process. */
export interface Runtime {
  settings: Settings;
  log: Logger;
  redis: Redis;
  /** Built on first use: the dispatcher needs no Kubernetes credentials. A request waits only behind those of its lane. */
  kube(lane?: 'bulk'): KubeClient;
  /** Served at `/metrics`. */
  metrics: Registry;
  /** Aborts when the process is asked to stop. */
  signal: AbortSignal;
}

export interface Service {
  /** Resolves once the signal has aborted and the service has wound down. */
  stopped: Promise<void>;
  isReady(): boolean;
  /** Answers the requests that are for no probe and not for the metrics. */
  serve?: Handler;
}

export type StartService = (runtime: Runtime) => Service | Promise<Service>;
