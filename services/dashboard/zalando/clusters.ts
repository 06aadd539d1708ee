import type { HistoryRecord } from '../../../shared/contract/api.ts';
import { type ManagedCluster, parseCluster } from '../../../shared/contract/cluster.ts';
import { healthOfManifest } from '../../../shared/domain/manifest-health.ts';
import { timelineOf } from '../../../shared/domain/timeline.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { reviewAccess } from '../../../shared/kube/reviews.ts';
import type { Dashboard } from '../dashboard.ts';
import { HttpError } from '../http-error.ts';

interface Named {
  namespace: string;
  name: string;
}

async function handled({ projections }: Dashboard) {
  const { summaries } = await projections.fleet();
  return summaries.map(({ cluster }) => cluster).filter(({ kind }) => kind === 'postgresql');
}

/** The valid manifests that this operator handles. The log holds no values of a spec, so they come from Kubernetes. */
async function* manifests(dashboard: Dashboard): AsyncGenerator<ManagedCluster> {
  const refs = await handled(dashboard);
  const uids = new Set(refs.map(({ uid }) => uid));
  const kube = dashboard.kube();
  const clusterWide = await reviewAccess(kube, { verb: 'list', resource: resources.postgresql });
  const namespaces = clusterWide ? [undefined] : new Set(refs.map(({ namespace }) => namespace));
  for (const namespace of namespaces) {
    for await (const page of kube.pages(resources.postgresql, { namespace })) {
      for (const manifest of page.items.filter(({ metadata }) => uids.has(metadata.uid))) {
        const parsed = parseCluster(manifest);
        if (parsed.ok && parsed.cluster.kind === 'postgresql') yield parsed.cluster;
      }
    }
  }
}

async function collect(dashboard: Dashboard, entryOf: (cluster: ManagedCluster) => [key: string, values: string[]]) {
  const lists = new Map<string, string[]>();
  for await (const cluster of manifests(dashboard)) {
    const [key, values] = entryOf(cluster);
    if (values.length > 0) lists.getOrInsert(key, []).push(...values);
  }
  return Object.fromEntries([...lists].map(([key, values]) => [key, values.sort()]));
}

export function namesByTeam(dashboard: Dashboard) {
  return collect(dashboard, ({ name, spec }) => [spec.teamId.toLowerCase(), [name]]);
}

export function databasesByCluster(dashboard: Dashboard) {
  return collect(dashboard, ({ name, spec }) => [name, Object.keys(spec.databases)]);
}

async function demandHandled(dashboard: Dashboard, { namespace, name }: Named): Promise<void> {
  if ((await handled(dashboard)).some((ref) => ref.namespace === namespace && ref.name === name)) return;
  throw new HttpError(500, `there is no cluster ${namespace}/${name}`);
}

/** Without the child objects and most of the spec: variables and clone settings may hold passwords. */
export async function clusterState(dashboard: Dashboard, key: Named) {
  await demandHandled(dashboard, key);
  const manifest = await dashboard.kube().get(resources.postgresql, key);
  const parsed = parseCluster(manifest);
  if (!manifest || !parsed.ok || parsed.cluster.kind !== 'postgresql') {
    throw new HttpError(500, `the manifest of ${key.namespace}/${key.name} is gone or invalid`);
  }
  const { status, spec } = parsed.cluster;
  const { teamId, numberOfInstances, users, databases, preparedDatabases, volume, resources: limits } = spec;
  const { state, message } = healthOfManifest(manifest, status);
  const postgresql = { version: spec.postgresql.version };
  return {
    Team: teamId,
    Cluster: key.name,
    Namespace: key.namespace,
    Worker: 0,
    Status: status,
    Spec: { teamId, numberOfInstances, postgresql, users, databases, preparedDatabases, volume, resources: limits },
    Error: state === 'Failing' || state === 'Degraded' ? message : null,
  };
}

async function lastRecords(dashboard: Dashboard, limit: number, key?: Named): Promise<HistoryRecord[]> {
  const { projections } = dashboard;
  if (key) await demandHandled(dashboard, key);
  const { records } = await projections.history(
    await projections.historyIndex(),
    { limit },
    (subject) =>
      subject?.kind === 'postgresql' && (!key || (subject.namespace === key.namespace && subject.name === key.name)),
  );
  return records;
}

/** Of one cluster, or of all. */
export async function logsOf(dashboard: Dashboard, key?: Named) {
  return (await lastRecords(dashboard, 100, key)).map(({ time, cluster, summary, job }) => ({
    Time: time,
    Level: job?.state === 'failed' || job?.state === 'stalled' ? 'warning' : 'info',
    ...(key ? { Worker: 0 } : { ClusterName: `${cluster?.namespace}/${cluster?.name}` }),
    Message: job ? `${job.kind}: ${summary}` : summary,
  }));
}

/** A diff names the fields that changed. Their values never enter the log. */
export async function historyOf(dashboard: Dashboard, key: Named) {
  const edits = timelineOf(await lastRecords(dashboard, 1000, key)).filter(
    ({ record }) => record.paths?.length && record.type !== 'ClusterAdded',
  );
  return edits.reverse().map(({ record, jobs }) => ({
    EventTime: record.time,
    ProcessTime: (jobs.at(-1) ?? record).time,
    Diff: record.paths,
  }));
}
