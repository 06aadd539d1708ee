import type { Config } from '../../shared/contract/config/index.ts';
import { type Effect, reconcileKinds } from '../../shared/contract/jobs.ts';
import type { Live, Unparsed } from '../../shared/contract/objects.ts';
import { priorities } from '../../shared/domain/dispatch.ts';
import { isHandledBy } from '../../shared/domain/features.ts';
import type { Outcome } from '../../shared/domain/outcome.ts';
import { readReport, recordCompletion } from '../../shared/event-log/reports.ts';
import { publishEvent } from '../../shared/kube/events.ts';
import { resources } from '../../shared/kube/resources.ts';
import type { Delivery } from '../../shared/queue/consumer.ts';
import type { Queues } from '../../shared/queue/queues.ts';
import { persist } from '../../shared/runtime/retry.ts';
import type { Runtime } from '../../shared/runtime/service.ts';
import { watchedNamespaces } from '../../shared/runtime/settings.ts';
import { completionOf, isWorthLogging, nextRun } from './completion.ts';
import { cachedConfig } from './config-cache.ts';
import { execute } from './execute.ts';
import { fenced } from './fence.ts';
import { runDeletion } from './jobs/deletion/index.ts';
import { runStatus } from './jobs/status/index.ts';
import { workerMetrics } from './metrics.ts';
import { reconcile } from './reconcile.ts';
import { RepairBrake } from './repair-brake.ts';
import type { Task } from './task.ts';

/** More than this many Kubernetes Events from one job would bury the rest of `kubectl describe`. */
const maxEvents = 10;

/** Takes a ticket from a queue through its job to its report, its timer and its log line. */
export class Processor {
  readonly #runtime: Runtime;
  readonly #queues: Queues;
  readonly #config: () => Promise<Config>;
  readonly #count: ReturnType<typeof workerMetrics>;

  constructor(runtime: Runtime, queues: Queues) {
    this.#runtime = runtime;
    this.#queues = queues;
    this.#config = cachedConfig(runtime);
    this.#count = workerMetrics(runtime);
  }

  async process(delivery: Delivery): Promise<string> {
    const { ticket } = delivery;
    const { redis } = this.#runtime;
    const kube = () => this.#runtime.kube(delivery.urgent ? undefined : 'bulk');
    const { namespace, name, uid } = ticket.cluster;
    const log = this.#runtime.log.child({ cluster: `${namespace}/${name}`, job: ticket.kind, event: ticket.cause });
    const started = Date.now();

    let manifest: Live<Unparsed> | undefined;
    const execution = await execute(async (unfenced, effects, conflicts) => {
      const readManifest = () => kube().get(resources[ticket.cluster.kind], ticket.cluster);
      const at = performance.now();
      const [config, found] = await Promise.all([this.#config(), readManifest()]);
      manifest = found;
      const perform = fenced(unfenced, { manifest, at }, readManifest);
      return this.#run(delivery, { manifest, config, perform, log, kube: kube(), firstTry: conflicts === 0 }, effects);
    });
    const { ending, effects } = execution;
    if (!ending) return 'skipped';
    const durationMs = Date.now() - started;
    this.#count(delivery, ending.state, durationMs);

    // Dropping out here would lose the retry, so only the end of the process may; BullMQ then runs the job again.
    const conclude = async () => {
      const previous = await readReport(redis, uid, ticket.kind);
      const event = completionOf({ ...execution, ending, delivery, manifest, previous, durationMs });
      const next = nextRun(ending, ticket.attempt);
      if (next)
        await this.#queues.setTimer(
          { ...ticket, cause: 'timer', priority: priorities.timer, attempt: next.attempt },
          next.delayMs,
        );
      const logged = isWorthLogging(event);
      if (logged) await recordCompletion(redis, event);
      const level = event.report && ending.state !== 'done' && ending.state !== 'waiting' ? 'warn' : 'info';
      log[logged ? level : 'debug'](
        { state: ending.state, reason: ending.reason, effects: effects.length, durationMs },
        ending.message || 'job finished',
      );
      // Without its lock it may have overwritten a successor's work, report or timer.
      if ((effects.length > 0 || event.report || next || ticket.kind === 'status') && !(await delivery.holdsLock()))
        await this.#queues.enqueue([ticket]);
    };
    await persist('record the job', conclude, { log });

    const notices = effects.flatMap(({ event, action, kind, name, detail }) =>
      event
        ? [
            {
              type: 'Normal' as const,
              reason: event,
              message: `${action} ${kind} ${name}${detail ? `: ${detail}` : ''}`,
            },
          ]
        : [],
    );
    await Promise.all(notices.slice(0, maxEvents).map((notice) => publishEvent(kube(), log, ticket.cluster, notice)));
    // Only so that Bull Board lists it: the timer does the retrying.
    if (ending.state === 'failed') throw new Error(ending.message);
    return ending.state;
  }

  async #run(
    { ticket }: Delivery,
    found: Pick<Task, 'manifest' | 'config' | 'perform' | 'log' | 'kube' | 'firstTry'>,
    effects: readonly Effect[],
  ): Promise<Outcome | undefined> {
    const { settings, redis } = this.#runtime;
    const { kind, cluster: ref, tombstone } = ticket;
    const namespaces = {
      operatorNamespace: settings.operatorNamespace,
      watchedNamespaces: watchedNamespaces(settings, found.config.watched_namespace),
    };
    const task = { ...found, ref, tombstone, ...namespaces, now: new Date(), dryRun: false };
    const { manifest } = found;
    if (manifest && !isHandledBy(settings.controllerId, manifest.metadata)) return undefined;
    // A job that was queued before its namespace was given up would otherwise keep itself going by its timer.
    if (!namespaces.watchedNamespaces.some((watched) => !watched || watched === ref.namespace)) return undefined;
    if (kind === 'deletion')
      return runDeletion({ ...task, othersAtWork: () => this.#queues.anyActive(ref.uid, reconcileKinds) });
    if (manifest?.metadata.uid !== ref.uid) return undefined;
    if (kind === 'status') return runStatus({ ...task, manifest, redis, byTimer: ticket.cause === 'timer' });

    const brake = new RepairBrake(redis, ticket);
    const inputs = { manifest, config: found.config };
    const outcome = (await brake.held(inputs)) ?? (await reconcile(kind, task));
    return outcome && brake.count(inputs, effects, outcome);
  }
}
