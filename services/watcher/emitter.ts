import type { Logger } from 'pino';
import type { FleetEvent } from '../../shared/contract/events.ts';
import type { FencedAppender } from '../../shared/event-log/log.ts';
import type { WatcherMetrics } from './metrics.ts';

const batchSize = 500;
const checkEveryMs = 1000;

/**
 * Appends events in order and in batches. An append that fails is not retried: the session ends, and the next one
 * finds the same changes again by comparing Kubernetes with the log.
 */
export class Emitter {
  readonly #appender: FencedAppender;
  readonly #log: Logger;
  readonly #metrics: WatcherMetrics;
  readonly #pending: FleetEvent[] = [];
  #wake = () => {};
  emitted = 0;

  constructor(appender: FencedAppender, log: Logger, metrics: WatcherMetrics) {
    this.#appender = appender;
    this.#log = log;
    this.#metrics = metrics;
  }

  readonly emit = (event: FleetEvent): void => {
    this.#log.debug(
      {
        type: event.type,
        cluster: 'cluster' in event ? `${event.cluster.namespace}/${event.cluster.name}` : undefined,
      },
      'event',
    );
    this.#metrics.countEvent(event.type);
    this.emitted++;
    this.#pending.push(event);
    this.#wake();
  };

  /** Runs until the signal aborts and all is appended. While idle it checks that Redis still has the last append. */
  async run(signal: AbortSignal): Promise<void> {
    signal.addEventListener('abort', () => this.#wake(), { once: true });
    while (!signal.aborted || this.#pending.length > 0) {
      if (this.#pending.length === 0) await this.#idle();
      await this.#appender.append(this.#pending.splice(0, batchSize));
    }
  }

  #idle(): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, checkEveryMs);
      this.#wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
}
