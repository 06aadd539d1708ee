import { Counter, type Registry } from 'prom-client';
import { sampledGauge } from '../../shared/runtime/metrics.ts';

export class WatcherMetrics {
  readonly #events: Counter<'type'>;
  readonly #watches = new Set<{ kind: string; heardAt: number }>();

  constructor(registry: Registry, isLeader: () => boolean) {
    this.#events = new Counter({
      name: 'pgherd_events_total',
      help: 'Events that the watcher raised.',
      labelNames: ['type'],
      registers: [registry],
    });
    sampledGauge(registry, { name: 'pgherd_watcher_leader', help: 'Whether this watcher holds the Lease.' }, () => [
      [{}, Number(isLeader())],
    ]);
    const help = 'Since the API server last answered the stalest watch of each kind.';
    sampledGauge(registry, { name: 'pgherd_watch_staleness_seconds', help, labelNames: ['kind'] }, () =>
      // The last sample of a kind stands.
      [...this.#watches]
        .sort((a, b) => b.heardAt - a.heardAt)
        .map(({ kind, heardAt }) => [{ kind }, (performance.now() - heardAt) / 1000]),
    );
  }

  countEvent(type: string): void {
    this.#events.inc({ type });
  }

  /** Reports on a watch until the signal aborts. The watch calls the result whenever it has heard from the server. */
  track(kind: string, signal: AbortSignal): () => void {
    const watch = { kind, heardAt: performance.now() };
    if (!signal.aborted) this.#watches.add(watch);
    signal.addEventListener('abort', () => this.#watches.delete(watch), { once: true });
    return () => {
      watch.heardAt = performance.now();
    };
  }
}
