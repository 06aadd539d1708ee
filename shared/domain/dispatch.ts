import type { ClusterRef } from '../contract/cluster.ts';
import {
  type EventOf,
  type FleetEvent,
  isManifestEvent,
  isObservation,
  type ManifestEvent,
  type Tombstone,
} from '../contract/events.ts';
import { type JobKind, reconcileKinds } from '../contract/jobs.ts';
import { type ClusterView, type Fleet, isDeleting, isPaused, outstandingJobs } from './fleet.ts';
import { isSpecPath } from './manifest-digests.ts';
import { jobsAffectedByConfig, routes } from './routes.ts';

/** Lower goes first. BullMQ runs jobs of priority 0 before all that have one. */
export const priorities = { edit: 0, newCluster: 10, timer: 20, metadata: 30, catchUp: 40, sweep: 1000 };

/** A job to enqueue. It names a cluster and says nothing of what to do: the job reads the present state. */
export interface Work {
  kind: JobKind;
  cluster: ClusterRef;
  priority: number;
  tombstone?: Tombstone;
}

/** The jobs that an event calls for. `fleet` has already folded the event. */
export function workFor(event: FleetEvent, fleet: Fleet): Work[] {
  if (event.type === 'ConfigChanged') return sweep(fleet, jobsAffectedByConfig(Object.keys(event.digests)));
  if (event.type === 'ConfigRejected' || event.type === 'ProjectionsRebuilt') return [];
  if (event.type === 'ClusterRemoved') {
    // After a finalizer this is only a second look, which must not hold up the manifests that still wait for theirs.
    return [{ kind: 'deletion', cluster: event.cluster, priority: priorities.catchUp, tombstone: event.tombstone }];
  }
  const view = fleet.clusters.get(event.cluster.uid);
  if (!view) return [];
  if (event.type === 'JobCompleted') return followUps(event, view);
  if (isObservation(event)) return work(view, routes[event.type], event.object ? priorities.edit : priorities.catchUp);
  if (!isManifestEvent(event)) return [];

  const kinds = rolesGoFirst(event, view) ? (['user-init'] as const) : routes[event.type];
  const affected = work(view, kinds, editPriorities[event.type] ?? priorities.edit);
  if (!Object.keys(event.digests).some(isSpecPath)) return affected;
  // An edit that makes the manifest valid frees jobs that it does not otherwise affect, and some have never run.
  const stuck = reconcileKinds.filter((kind) => (view.reports[kind]?.state ?? 'stalled') === 'stalled');
  // Somebody has to move `observedGeneration`, even if no job has anything to do, or may do it.
  const reported = affected.length > 0 && !isPaused(view);
  return [...affected, ...work(view, reported ? stuck : [...stuck, 'status'], priorities.edit)];
}

/**
 * A new user's Secret follows its role, so the other jobs for credentials would only find that they have to wait, and
 * be in the way. They follow user-init's report instead, unless it is in trouble or has already seen this edit.
 */
function rolesGoFirst({ type, generation }: ManifestEvent, { reports, uses }: ClusterView): boolean {
  const report = uses.includes('user-init') ? reports['user-init'] : undefined;
  return type === 'UsersChanged' && report?.state === 'done' && report.generation < generation;
}

/** These come by the hundred from a deploy tool, and must not delay a person's edit. */
const editPriorities: Partial<Record<FleetEvent['type'], number>> = {
  ClusterAdded: priorities.newCluster,
  AnnotationsChanged: priorities.metadata,
  LabelsChanged: priorities.metadata,
  OwnersChanged: priorities.metadata,
};

function followUps({ job, state, report, wake, priority }: EventOf<'JobCompleted'>, view: ClusterView): Work[] {
  const outstanding = outstandingJobs(view);
  const next: JobKind[] = [...wake];
  if (report && job !== 'status') {
    // The edit that frees this job was dispatched before it was known to be stuck.
    if (state === 'stalled' && report.generation < view.generation) next.push(job);
    // One status write serves all the jobs of an edit, unless one of them has trouble to show at once.
    if (state !== 'done' || outstanding.length === 0) next.push('status');
  }
  const awaitedRoles = (kind: JobKind) => kind !== job && routes.UsersChanged.includes(kind) && kind in view.reports;
  const heldBack = job === 'user-init' ? outstanding.filter(awaitedRoles) : [];
  // A job that an edit has moved to the front still reports the priority of its sweep.
  return [...work(view, heldBack, priorities.edit), ...work(view, next, priority)];
}

function work(view: ClusterView, kinds: readonly JobKind[], priority: number): Work[] {
  const applies = (kind: JobKind) =>
    kind === 'status' || (kind === 'deletion' ? isDeleting(view) : view.uses.includes(kind));
  return kinds.filter(applies).map((kind) => ({ kind, cluster: view.ref, priority }));
}

/** UIDs are random, so their first digits spread a sweep over all namespaces and keep each cluster's jobs together. */
export function sweep(fleet: Fleet, kinds: readonly JobKind[]): Work[] {
  return [...fleet.clusters.values()].flatMap((view) =>
    work(view, kinds, priorities.sweep + (Number.parseInt(view.ref.uid.slice(0, 3), 16) || 0)),
  );
}
