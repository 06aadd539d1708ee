import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { digest } from '../../shared/domain/digest.ts';
import { Election } from '../../shared/kube/lease.ts';
import { persist } from '../../shared/runtime/retry.ts';
import type { Runtime, Service } from '../../shared/runtime/service.ts';
import { WatcherMetrics } from './metrics.ts';
import { Session } from './session.ts';

/** Holds or awaits the Lease, and while it holds it turns changes in Kubernetes into events. */
export function startWatcher(runtime: Runtime): Service {
  const { settings, log } = runtime;
  const name = settings.controllerId ? `pgherd-watcher-${digest(settings.controllerId)}` : 'pgherd-watcher';
  const identity = `${hostname()}_${process.pid}_${randomBytes(3).toString('hex')}`;
  const election = new Election(runtime.kube(), { namespace: settings.operatorNamespace, name }, identity, log);
  const metrics = new WatcherMetrics(runtime.metrics, () => election.role === 'leader');
  let session: Session | undefined;

  async function lead(term: AbortSignal): Promise<void> {
    while (!term.aborted) {
      const watch = () => {
        session = new Session(runtime, term, metrics);
        return session.run();
      };
      await persist('keep watching', watch, { log, signal: term });
    }
  }

  return {
    stopped: election.run(lead, runtime.signal),
    isReady: () => election.role === 'standby' || (election.role === 'leader' && session?.caughtUp === true),
  };
}
