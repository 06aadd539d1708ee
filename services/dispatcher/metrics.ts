import { timeOf } from '../../shared/contract/events.ts';
import type { Fleet } from '../../shared/domain/fleet.ts';
import { Summaries, type Summary } from '../../shared/domain/fleet-summary.ts';
import { countByState } from '../../shared/domain/health.ts';
import { countOverdue } from '../../shared/domain/rotation-calendar.ts';
import { keys } from '../../shared/event-log/keys.ts';
import { ActivityTally, everyStep } from '../../shared/queue/activity.ts';
import { depthOf, oldestWaitMs } from '../../shared/queue/depth.ts';
import { type Queues, queueNames } from '../../shared/queue/queues.ts';
import { sampledGauge } from '../../shared/runtime/metrics.ts';
import type { Runtime } from '../../shared/runtime/service.ts';

// The dispatcher reports on the queues and the fleet, because it always runs and holds the projection anyway.

export function exposeQueues({ metrics, redis }: Runtime, queues: Queues, fleet: () => Fleet | undefined): void {
  const reachable = () => (redis.status === 'ready' ? queueNames : []);
  sampledGauge(
    metrics,
    { name: 'pgherd_queue_jobs', help: 'Jobs in each queue.', labelNames: ['queue', 'state'] },
    async () => {
      const depths = reachable().map(async (queue) => ({ queue, depth: await depthOf(queues.queue(queue)) }));
      return (await Promise.all(depths)).flatMap(({ queue, depth }) =>
        Object.entries(depth).map(([state, count]) => [{ queue, state }, count]),
      );
    },
  );
  sampledGauge(
    metrics,
    {
      name: 'pgherd_queue_oldest_seconds',
      help: 'The longest wait at either end of each queue.',
      labelNames: ['queue'],
    },
    () => Promise.all(reachable().map(async (queue) => [{ queue }, (await oldestWaitMs(queues.queue(queue))) / 1000])),
  );
  sampledGauge(
    metrics,
    { name: 'pgherd_dispatch_lag_seconds', help: 'The age of the oldest event that is not yet dispatched.' },
    async () => {
      const position = fleet()?.position;
      if (!position) return [];
      const [next] = await redis.xrange(keys.events, `(${position}`, '+', 'COUNT', 1);
      return [[{}, next ? Math.max(0, Date.now() - timeOf(next[0])) / 1000 : 0]];
    },
  );
}

export function exposeFleet({ metrics }: Runtime, fleet: () => Fleet | undefined): void {
  const summaries = new Summaries();
  const gauge = (name: string, help: string, read: (clusters: Summary[], fleet: Fleet) => number) =>
    sampledGauge(metrics, { name, help }, () => {
      const current = fleet();
      return current ? [[{}, read(summaries.of(current), current)]] : [];
    });
  sampledGauge(metrics, { name: 'pgherd_clusters', help: 'Clusters by state.', labelNames: ['state'] }, () => {
    const current = fleet();
    return Object.entries(current ? countByState(summaries.of(current)) : {}).map(([state, count]) => [
      { state },
      count,
    ]);
  });
  gauge('pgherd_rotations_overdue', 'Users whose rotation is more than five minutes late.', (clusters) =>
    countOverdue(clusters, Date.now()),
  );
  gauge(
    'pgherd_backups_failing',
    'Clusters whose latest logical backup failed.',
    (clusters) => clusters.filter(backupFailed).length,
  );
  gauge(
    'pgherd_backup_oldest_seconds',
    "The greatest age of any cluster's latest logical backup.",
    oldestBackupSeconds,
  );
  gauge(
    'pgherd_config_rejected',
    'Whether the latest edit of the configuration was rejected.',
    (_, { configProblem }) => Number(configProblem !== undefined),
  );
}

function backupFailed({ details: { backup } }: Summary): boolean {
  return (backup?.lastFailure ?? '') > (backup?.lastSuccess ?? '');
}

function oldestBackupSeconds(clusters: Summary[]): number {
  const times = clusters.flatMap(({ details }) => details.backup?.lastSuccess ?? []);
  return times.reduce((oldest, time) => Math.max(oldest, (Date.now() - Date.parse(time)) / 1000), 0);
}

/** Notes the depth of each queue for the dashboard's plots, until the signal aborts. */
export function sampleDepths({ redis, signal }: Runtime, queues: Queues): Promise<void> {
  const tally = new ActivityTally();
  return everyStep(redis, signal, async () => {
    const sample = async (name: (typeof queueNames)[number]) =>
      tally.add(name, 'depth', (await depthOf(queues.queue(name))).waiting);
    await Promise.all(queueNames.map(sample));
    await tally.flush(redis);
  });
}
