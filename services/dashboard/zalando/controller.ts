import { defaultConfig, redactConfig } from '../../../shared/contract/config/index.ts';
import { timeOf } from '../../../shared/contract/events.ts';
import type { KubeObject } from '../../../shared/contract/objects.ts';
import { keys } from '../../../shared/event-log/keys.ts';
import { judgeConfig } from '../../../shared/kube/operator-config.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { isIdle } from '../../../shared/queue/backlog.ts';
import { depthOf } from '../../../shared/queue/depth.ts';
import { queueNames, type Ticket } from '../../../shared/queue/queues.ts';
import type { Dashboard } from '../dashboard.ts';
import { HttpError } from '../http-error.ts';

const maxListed = 1000;

const keyOf = ({ cluster }: Ticket) => `${cluster.namespace}/${cluster.name}`;

export async function controllerStatus({ projections, queues, redis }: Dashboard) {
  const { summaries } = await projections.fleet();
  const depths = await Promise.all(queueNames.map((name) => depthOf(queues.queue(name))));
  return {
    LastSyncTime: Math.floor(timeOf((await redis.get(keys.dispatched)) ?? '0') / 1000),
    Clusters: summaries.filter(({ cluster }) => cluster.kind === 'postgresql').length,
    WorkerQueueSize: { 0: depths.reduce((sum, { waiting }) => sum + waiting, 0) },
  };
}

export async function configuration(dashboard: Dashboard) {
  const { configSource: source, operatorNamespace } = dashboard.settings;
  const controller = {
    // They are defined in Secrets, which the dashboard cannot read.
    InfrastructureRoles: {},
    ConfigMapName: source?.kind === 'ConfigMap' ? `${source.namespace}/${source.name}` : '/',
    Namespace: dashboard.settings.watchedNamespace ?? operatorNamespace,
  };
  if (!source) return { controller, operator: redactConfig(defaultConfig) };
  const verdict = judgeConfig(source, await dashboard.kube().get<KubeObject>(resources[source.kind], source));
  if (!verdict.ok) throw new HttpError(500, "the configuration is missing or invalid; the watcher's log says why");
  return { controller, operator: redactConfig(verdict.config) };
}

async function jobsIn({ queues }: Dashboard, states: ('active' | 'waiting' | 'prioritized')[], count: number) {
  const jobs = await Promise.all(queueNames.map((name) => queues.queue(name).getJobs(states, 0, count - 1, true)));
  // A job may end between the listing and the reading.
  return jobs.flat().filter(Boolean).slice(0, count);
}

/** Scripts wait for `idle` and then check the result, so work that has not yet started counts as busy too. */
export async function workerStatus(dashboard: Dashboard) {
  if (await isIdle(dashboard.redis)) return 'idle';
  const [job] = await jobsIn(dashboard, ['active', 'waiting', 'prioritized'], 1);
  const StartTime = new Date(job?.processedOn ?? Date.now()).toISOString();
  const { namespace = '', name = '' } = job?.data.cluster ?? {};
  return {
    CurrentCluster: { Namespace: namespace, Name: name },
    CurrentProcess: { Name: job?.data.kind ?? 'dispatching', StartTime },
  };
}

export async function queueDump(dashboard: Dashboard) {
  const jobs = await jobsIn(dashboard, ['waiting', 'prioritized'], maxListed);
  return {
    Keys: jobs.map(({ data }) => `${data.kind}-${keyOf(data)}`),
    List: jobs.map(({ data, timestamp }) => ({
      EventTime: new Date(timestamp).toISOString(),
      UID: data.cluster.uid,
      EventType: data.kind,
      WorkerID: 0,
    })),
  };
}
