import { isIPv6 } from 'node:net';
import { Agent } from 'undici';
import type { Live, Pod } from '../contract/objects.ts';
import {
  type DynamicConfig,
  dynamicConfigSchema,
  type MemberReport,
  memberReportSchema,
  patroniPort,
  type Topology,
  topologySchema,
} from '../contract/patroni.ts';
import type { KubeClient } from '../kube/client.ts';
import { KubeError } from '../kube/errors.ts';
import { pathOf, resources } from '../kube/resources.ts';

interface Call {
  method: 'GET' | 'POST' | 'PATCH';
  path: string;
  body?: object;
  signal: AbortSignal;
}

/** A way to reach a pod's Patroni. */
export type Route = (pod: Live<Pod>, call: Call) => Promise<{ status: number; text: string }>;

// Patroni speaks HTTP/1.0, so there is no connection to keep.
const agent = new Agent({ pipelining: 0, maxResponseSize: 4 * 1024 * 1024 });

export const direct: Route = async (pod, { body, ...call }) => {
  const address = pod.status?.podIP;
  if (!address) throw new Error('it has no address');
  const origin = `http://${isIPv6(address) ? `[${address}]` : address}:${patroniPort}`;
  const response = await agent.request({ ...call, origin, body: body && JSON.stringify(body) });
  return { status: response.statusCode, text: await response.body.text() };
};

/** For a caller outside the cluster. It needs the right to use `pods/proxy`. */
export function throughApiServer(kube: KubeClient): Route {
  return async (pod, call) => {
    const path = `${pathOf(resources.Pod, pod.metadata)}:${patroniPort}/proxy${call.path}`;
    try {
      return { status: 200, text: await (await kube.transport.send({ ...call, path })).text() };
    } catch (error) {
      if (error instanceof KubeError) return { status: error.status, text: error.message };
      throw error;
    }
  };
}

/** Patroni said no, or nothing. */
export class PatroniError extends Error {}

export class Patroni {
  readonly #timeoutMs: number;
  readonly #route: Route;

  constructor(timeoutMs: number, route: Route = direct) {
    this.#timeoutMs = timeoutMs;
    this.#route = route;
  }

  /** Resolves only for the pod that holds the leader lock and takes writes. */
  async assertPrimary(pod: Live<Pod>): Promise<void> {
    await this.#send(pod, 'GET', '/primary');
  }

  async report(pod: Live<Pod>): Promise<MemberReport> {
    return memberReportSchema.parse(JSON.parse(await this.#send(pod, 'GET', '/patroni')));
  }

  async topology(pod: Live<Pod>): Promise<Topology> {
    return topologySchema.parse(JSON.parse(await this.#send(pod, 'GET', '/cluster')));
  }

  /** Refused until the cluster has been bootstrapped. */
  async config(pod: Live<Pod>): Promise<DynamicConfig> {
    return dynamicConfigSchema.parse(JSON.parse(await this.#send(pod, 'GET', '/config')));
  }

  /** Maps are merged, and null removes a key. */
  async patchConfig(pod: Live<Pod>, patch: DynamicConfig): Promise<void> {
    await this.#send(pod, 'PATCH', '/config', patch);
  }

  /** Safe to repeat: Patroni refuses it once `leader` no longer leads. */
  switchOver(leader: Live<Pod>, candidate: string): Promise<void> {
    return this.#start(leader, '/switchover', { leader: leader.metadata.name, candidate });
  }

  /** Restarts PostgreSQL inside the pod. Safe to repeat: Patroni refuses it unless a setting awaits a restart. */
  restart(pod: Live<Pod>): Promise<void> {
    return this.#start(pod, '/restart', { restart_pending: true });
  }

  /** Patroni answers when the work is done, and carries on if we hang up, so slow work is left to a later look. */
  async #start(pod: Live<Pod>, path: string, body: object): Promise<void> {
    try {
      await this.#send(pod, 'POST', path, body);
    } catch (error) {
      if (((error as Error).cause as Error | undefined)?.name !== 'TimeoutError') throw error;
    }
  }

  async #send(pod: Live<Pod>, method: Call['method'], path: string, body?: object): Promise<string> {
    const who = `Patroni in pod ${pod.metadata.name}`;
    const signal = AbortSignal.timeout(this.#timeoutMs);
    const { status, text } = await this.#route(pod, { method, path, body, signal }).catch((cause: Error) => {
      throw new PatroniError(`${who} did not answer: ${cause.message}`, { cause });
    });
    if (status >= 300) throw new PatroniError(`${who} answered ${status} to ${path}: ${text.trim().slice(0, 200)}`);
    return text;
  }
}
