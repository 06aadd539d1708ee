import { pino } from 'pino';
import type { ClusterKind } from '../../../shared/contract/cluster.ts';
import type { Config } from '../../../shared/contract/config/index.ts';
import type { Effect, JobKind } from '../../../shared/contract/jobs.ts';
import { finalizer, requests } from '../../../shared/contract/markers.ts';
import type { Live, Unparsed } from '../../../shared/contract/objects.ts';
import { isPausedManifest, usedKinds } from '../../../shared/domain/features.ts';
import type { Outcome } from '../../../shared/domain/outcome.ts';
import type { KubeClient } from '../../../shared/kube/client.ts';
import { admit } from '../../worker/admission.ts';
import { type Ending, execute } from '../../worker/execute.ts';
import { runDeletion } from '../../worker/jobs/deletion/index.ts';
import { reconcile } from '../../worker/reconcile.ts';
import type { Task } from '../../worker/task.ts';
import { Access, type Gap, notChecked, type Patiences } from './access.ts';
import type { Target } from './targets.ts';

export type Change = Omit<Effect, 'event'> & { job: JobKind };

export interface ClusterPlan {
  kind: ClusterKind;
  namespace: string;
  name: string;
  /** The annotation that says which operator serves the manifest. */
  controller: string | undefined;
  isNew: boolean;
  /** Some change stops a database or pooler pod, or PostgreSQL in it. */
  restarts: boolean;
  changes: Change[];
  /** What pgherd would stall on. */
  problems: string[];
  /** What it would wait for. */
  waits: string[];
  warnings: string[];
  unchecked: Gap[];
}

export interface Setting {
  kube: KubeClient;
  config: Config;
  operatorNamespace: string;
  watchedNamespaces: (string | undefined)[];
  patiences: Patiences;
}

const log = pino({ enabled: false });

/** Runs the jobs that the workers would run for this manifest, with every write left out. */
export async function planCluster(setting: Setting, { kind, manifest: written, live }: Target): Promise<ClusterPlan> {
  const { patiences, ...shared } = setting;
  const manifest = underOurCrd(written);
  const { namespace, name, uid, annotations, deletionTimestamp } = manifest.metadata;
  const remote = new Access(setting.kube, kind, patiences);
  const task = { ...shared, ref: { kind, namespace, name, uid }, manifest, now: new Date(), dryRun: true, remote, log };
  const run = async (job: JobKind, body: (task: Task) => Promise<Outcome | undefined>) => ({
    job,
    ...(await execute((perform) => body({ ...task, perform }), true)),
  });

  const admission = admit(manifest, setting.config);
  // A part that an edit switches off has something to remove.
  const before = live && admit(underOurCrd(live), setting.config);
  const versions = admission.ok ? [admission, before] : [];
  const kinds = versions.flatMap((one) => (one?.ok ? usedKinds(one.cluster, setting.config) : []));
  const runs = await Promise.all([
    ...[...new Set(kinds)].map((job) => run(job, (own) => reconcile(job, own))),
    ...(deletionTimestamp ? [run('deletion', (own) => runDeletion({ ...own, othersAtWork: async () => false }))] : []),
  ]);
  await remote.close();

  const effects = runs.flatMap(({ job, effects }) => effects.flatMap((effect) => changesOf(job, effect)));
  // Jobs overlap. For real, the second would find the work done.
  const distinct = new Map(effects.map((change) => [JSON.stringify({ ...change, job: undefined }), change]));
  const changes = [...finalizerChanges(manifest, setting.config), ...distinct.values()];
  const endings = runs.flatMap(({ ending }) => (ending && !goesWithoutSaying(ending, remote.gaps) ? [ending] : []));
  const messagesOf = (...states: Ending['state'][]) =>
    unique(endings.filter(({ state }) => states.includes(state)).map(({ message }) => message));
  const paused = isPausedManifest(manifest.metadata);
  return {
    kind,
    namespace,
    name,
    controller: annotations?.[requests.controller],
    isNew: !live,
    restarts: changes.some(({ disruptive }) => disruptive),
    changes,
    problems: admission.ok ? messagesOf('stalled', 'failed') : [admission.message],
    waits: paused ? [`nothing is applied while the annotation ${requests.paused} is true`] : messagesOf('waiting'),
    warnings: unique(
      [admission.ok ? admission.warnings : [], ...runs.map(({ ending }) => ending?.warnings ?? [])].flat(),
    ),
    unchecked: remote.gaps,
  };
}

const unique = (texts: string[]) => [...new Set(texts)];

/** Workers refuse a manifest that Zalando's CRD serves. A plan is about the time after that has been replaced. */
function underOurCrd(manifest: Live<Unparsed>): Live<Unparsed> {
  const status = typeof manifest.status === 'object' ? manifest.status : {};
  return { ...manifest, status: { observedGeneration: -1, ...status } };
}

/** The gaps say it already, or it is a wait for another job, which only a dry run does not get past. */
function goesWithoutSaying({ reason }: Ending, gaps: Gap[]): boolean {
  if (reason === 'PatroniUnreachable') return gaps.some(({ what }) => what === 'Patroni');
  return reason === notChecked || reason === 'AwaitingRole';
}

/** Kubernetes itself replaces the pods of a Deployment whose template changes, so no job reports that. */
function changesOf(job: JobKind, { action, kind, name, detail, disruptive }: Effect): Change[] {
  const rolls = action === 'update' && kind === 'Deployment' && detail?.includes('spec.template.');
  const roll = {
    job,
    action: 'restart',
    kind: 'Pooler',
    name,
    detail: 'because its template changed',
    disruptive: true,
  };
  return [{ job, action, kind, name, detail: detail || undefined, disruptive }, ...(rolls ? [roll] : [])];
}

/** The status job needs Redis, and this is all that it writes beside the status. */
function finalizerChanges({ metadata }: Live, config: Config): Change[] {
  const present = metadata.finalizers?.includes(finalizer) ?? false;
  if (metadata.deletionTimestamp || present === config.enable_finalizers) return [];
  return [{ job: 'status', action: present ? 'remove' : 'add', kind: 'Finalizer', name: finalizer }];
}
