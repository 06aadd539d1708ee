import type { Outcome } from '../../shared/domain/outcome.ts';
import { Patroni, type Route } from '../../shared/patroni/client.ts';
import { findPrimary, type Primary } from '../../shared/patroni/primary.ts';
import type { JobContext } from './job.ts';

/** How a job that runs outside Kubernetes, where pod addresses mean nothing, gets at one cluster's servers. */
export interface Remote {
  patroni: Route;
  findPrimary(context: JobContext): Promise<Primary | undefined>;
  /** Runs work that needs SQL, or notes why it cannot. */
  trySql(work: () => Promise<Outcome>): Promise<Outcome>;
}

/** Longer than within the cluster, since each call has to pass the API server first. */
export const remoteTimeoutMs = 10_000;

export function patroniOf({ config, remote }: JobContext): Patroni {
  return remote ? new Patroni(remoteTimeoutMs, remote.patroni) : new Patroni(config.patroni_api_check_timeout);
}

export function primaryOf(context: JobContext): Promise<Primary | undefined> {
  const { kube, cluster, config, remote } = context;
  return remote ? remote.findPrimary(context) : findPrimary(kube, cluster, config);
}
