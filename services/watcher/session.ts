import type { Config } from '../../shared/contract/config/index.ts';
import type { KubeObject } from '../../shared/contract/objects.ts';
import { digest } from '../../shared/domain/digest.ts';
import type { Fleet } from '../../shared/domain/fleet.ts';
import { configReferences } from '../../shared/domain/references.ts';
import { FencedAppender } from '../../shared/event-log/log.ts';
import { foldUpTo, loadFleet } from '../../shared/event-log/projection.ts';
import type { Selection } from '../../shared/kube/client.ts';
import type { KubeError } from '../../shared/kube/errors.ts';
import { type Resource, resources } from '../../shared/kube/resources.ts';
import { listAndWatch, type WatchHandler } from '../../shared/kube/watch.ts';
import { aborted, pause, persist } from '../../shared/runtime/retry.ts';
import type { Runtime } from '../../shared/runtime/service.ts';
import { watchedNamespaces } from '../../shared/runtime/settings.ts';
import { ConfigTracker } from './config-tracker.ts';
import { Emitter } from './emitter.ts';
import { ManifestTracker } from './manifest-tracker.ts';
import type { WatcherMetrics } from './metrics.ts';
import { Observer } from './observer.ts';
import { type Cause, SourceTracker } from './source-tracker.ts';
import { leavingNode, podsOnNode, sourcesFor } from './sources.ts';
import { Topics } from './topics.ts';

/** Changes with all in the configuration that decides what is watched, or which jobs a manifest needs. */
function watchDigest(config: Config, operatorNamespace: string): string {
  const labels = [config.cluster_labels, config.cluster_name_label, config.pod_role_label];
  const instances = [config.min_instances, config.max_instances, config.ignore_instance_limits_annotation_key];
  return digest([config.watched_namespace, labels, instances, configReferences(config, operatorNamespace)]);
}

/** Edits that have waited for a watcher are served before the children's long lists keep everyone busy. */
const headStartMs = 500;

/**
 * One comparison of Kubernetes with the log, and the watches that follow it. It ends with the Lease's term, when the
 * configuration changes what to watch, or with an error when Redis has lost an append. The next one starts afresh.
 */
export class Session {
  readonly #runtime: Runtime;
  readonly #metrics: WatcherMetrics;
  readonly #ending = new AbortController();
  readonly #signal: AbortSignal;
  caughtUp = false;

  constructor(runtime: Runtime, term: AbortSignal, metrics: WatcherMetrics) {
    this.#runtime = runtime;
    this.#metrics = metrics;
    this.#signal = AbortSignal.any([term, this.#ending.signal]);
  }

  async run(): Promise<void> {
    const { redis, log } = this.#runtime;
    const emitter = new Emitter(await FencedAppender.claim(redis), log, this.#metrics);
    const watched = new AbortController();
    const appending = emitter.run(watched.signal).finally(() => this.#ending.abort());
    const watching = this.#watchAll(emitter).finally(() => watched.abort());
    await Promise.allSettled([appending, watching]);
    await Promise.all([appending, watching]);
  }

  async #watchAll(emitter: Emitter): Promise<void> {
    const { emit } = emitter;
    const { redis, settings } = this.#runtime;
    const fleet = await loadFleet(redis);
    const configs = new ConfigTracker(this.#runtime, fleet, emit);
    await configs.refresh();
    this.#followConfig(configs);

    const topics = new Topics();
    const observer = new Observer(topics, emit);
    const namespaces = watchedNamespaces(settings, configs.config.watched_namespace);
    const around = { settings, config: () => configs.config, observer, emit };
    await Promise.race([Promise.all(this.#watchManifests(fleet, namespaces, around)), aborted(this.#signal)]);
    if (emitter.emitted > 0) await pause(headStartMs, this.#signal);
    if (this.#signal.aborted) return;

    const trackers: SourceTracker[] = [];
    const leavingNodes = new Set<string>();
    const notify = (topic: string, cause: Cause) => {
      observer.notify(topic, cause);
      if (!topic.startsWith(leavingNode(''))) return;
      const node = topic.slice(leavingNode('').length);
      if (!this.caughtUp) leavingNodes.add(node);
      for (const pods of new Set(trackers.flatMap((tracker) => tracker.versionsIn(podsOnNode(node)))))
        observer.notify(pods, cause);
    };
    const sources = sourcesFor(configs.config, namespaces, settings.operatorNamespace).map((source) => {
      const tracker = new SourceTracker(source, topics, notify);
      trackers.push(tracker);
      return this.#watch(source.resource, source.selection, tracker, {
        optional: source.optional,
        onGap: () => observer.doubt(source.resource.kind),
      });
    });

    await Promise.race([Promise.all(sources), aborted(this.#signal)]);
    if (this.#signal.aborted) return;
    // Jobs have run while the lists were under way.
    observer.catchUp(await foldUpTo(redis, fleet, '+'));
    // This call lasts as long as the session, and would keep the views in memory.
    fleet.clusters.clear();
    this.caughtUp = true;
    for (const node of leavingNodes) notify(leavingNode(node), { object: `Node ${node}`, change: 'edited' });
    this.#runtime.log.info({ namespaces: namespaces.map((name) => name ?? '*') }, 'watching');

    const recording = setInterval(() => observer.record('settled'), 500);
    await aborted(this.#signal);
    clearInterval(recording);
    observer.record('all');
  }

  #watchManifests(
    fleet: Fleet,
    namespaces: (string | undefined)[],
    around: ConstructorParameters<typeof ManifestTracker>[2],
  ) {
    const views = [...fleet.clusters.values()];
    const covers = (namespace: string | undefined, { ref }: (typeof views)[number]) =>
      !namespace || namespace === ref.namespace;
    for (const view of views) {
      if (!namespaces.some((namespace) => covers(namespace, view)))
        around.emit({ type: 'ClusterReleased', cluster: view.ref });
    }
    return namespaces.flatMap((namespace) =>
      (['postgresql', 'ExternalPostgres'] as const).map((kind) => {
        const known = views.filter((view) => view.ref.kind === kind && covers(namespace, view));
        return this.#watch(resources[kind], { namespace }, new ManifestTracker(kind, known, around));
      }),
    );
  }

  #followConfig(configs: ConfigTracker): void {
    const options = { log: this.#runtime.log, signal: this.#signal };
    const current = () => watchDigest(configs.config, this.#runtime.settings.operatorNamespace);
    const watched = current();
    let refreshed = Promise.resolve();
    const onEdit = () => {
      refreshed = refreshed.then(async () => {
        await persist('read the configuration', () => configs.refresh(), options);
        if (current() !== watched) this.#ending.abort();
      });
    };
    void configs.watch(onEdit, this.#signal);
  }

  /** Starts a watch. Resolves after its first list, or once the kind proves unavailable: the others need not wait. */
  #watch(
    resource: Resource,
    selection: Selection,
    tracker: WatchHandler<KubeObject>,
    { optional, onGap }: { optional?: boolean; onGap?: () => void } = {},
  ): Promise<void> {
    const { log, kube } = this.#runtime;
    const onAlive = optional ? undefined : this.#metrics.track(resource.kind, this.#signal);
    let reported = false;
    return new Promise((resolve) => {
      const handler: WatchHandler<KubeObject> = {
        onAlive,
        onGap,
        onListed: (object) => tracker.onListed(object),
        onChange: (change, object) => tracker.onChange(change, object),
        onListEnd(uids) {
          tracker.onListEnd(uids);
          reported = false;
          resolve();
        },
        onUnavailable({ message }: KubeError) {
          if (!reported)
            log[optional ? 'debug' : 'error'](
              { kind: resource.kind, error: message },
              'cannot watch this kind; trying again',
            );
          reported = true;
          resolve();
        },
      };
      void listAndWatch(kube(), resource, selection, handler, { log, signal: this.#signal });
    });
  }
}
