import type { ClusterRef } from '../contract/cluster.ts';
import {
  type EventOf,
  isManifestEvent,
  isObservation,
  type LogEntry,
  type ManifestEvent,
  timeOf,
} from '../contract/events.ts';
import { type JobKind, type Report, reconcileKinds } from '../contract/jobs.ts';
import { requests } from '../contract/markers.ts';
import { annotationPath, deletionPath, pausedDigest } from './manifest-digests.ts';
import { routes } from './routes.ts';

export type Digests = Record<string, string>;

/** All that the log says about one cluster. */
export interface ClusterView {
  ref: ClusterRef;
  generation: number;
  /** Of the manifest, by path. */
  digests: Digests;
  /** Of the objects that it owns or depends on, by observation type. */
  observed: Digests;
  /** When the watcher last recorded all of those, and when a job that wrote to Kubernetes last started. */
  observedAt: number;
  writtenAt: number;
  /** Every job kind that it has ever used: a feature that is switched off still has to be cleaned up. */
  uses: string[];
  /** The generation of the latest edit that each job kind has to serve. */
  required: Partial<Record<JobKind, number>>;
  reports: Partial<Record<JobKind, Report>>;
  /** When a manifest edit or a job's report last changed it. */
  updatedAt: number;
}

/** The projection: a pure fold of the log up to `position`. */
export interface Fleet {
  position: string;
  /** By UID. */
  clusters: Map<string, ClusterView>;
  /** Of the configuration keys that differ from their defaults. */
  config: Digests;
  configProblem?: string;
}

export const startOfLog = '0-0';

export const emptyFleet = (): Fleet => ({ position: startOfLog, clusters: new Map(), config: {} });

export const isPaused = (view: ClusterView) => view.digests[annotationPath(requests.paused)] === pausedDigest;
export const isDeleting = (view: ClusterView) => deletionPath in view.digests;

/** The job kinds that have not yet reported on the latest edit that affects them. */
export function outstandingJobs({ required, reports }: ClusterView): JobKind[] {
  return (Object.keys(required) as JobKind[]).filter(
    (kind) => (reports[kind]?.generation ?? -1) < (required[kind] ?? 0),
  );
}

/** A job has written since the last record of the children, or may be doing so: that record cannot show a deletion. */
export const isUnrecorded = (view: ClusterView) =>
  view.writtenAt > view.observedAt || (!isPaused(view) && outstandingJobs(view).length > 0);

/** Advances the fleet by one entry, in place: copying it for each entry would make a replay quadratic. */
export function evolve(fleet: Fleet, { id, event }: LogEntry): void {
  fleet.position = id;
  if (!event || event.type === 'ProjectionsRebuilt') return;
  if (event.type === 'ConfigChanged') {
    fleet.config = patched(fleet.config, event.digests);
    fleet.configProblem = undefined;
    return;
  }
  if (event.type === 'ConfigRejected') {
    fleet.configProblem = event.message;
    return;
  }
  const { uid } = event.cluster;
  if (event.type === 'ClusterRemoved' || event.type === 'ClusterReleased') {
    fleet.clusters.delete(uid);
    return;
  }
  const at = timeOf(id);
  if (event.type === 'ClusterAdded') fleet.clusters.set(uid, newView(event.cluster, fleet.clusters.get(uid)));
  const view = fleet.clusters.get(uid);
  if (!view) return;
  if (isManifestEvent(event)) foldEdit(view, event, at);
  else if (event.type === 'JobCompleted') foldCompletion(view, event, at);
  else {
    view.observed = patched(view.observed, isObservation(event) ? { [event.type]: event.digest } : event.digests);
    // An observation covers only its own type.
    if (!isObservation(event)) view.observedAt = at;
  }
}

function newView(ref: ClusterRef, earlier: ClusterView | undefined): ClusterView {
  const times = { observedAt: 0, writtenAt: 0, updatedAt: 0 };
  return {
    ref,
    generation: 0,
    digests: {},
    observed: {},
    uses: [],
    required: {},
    reports: earlier?.reports ?? {},
    ...times,
  };
}

function foldEdit(view: ClusterView, event: ManifestEvent, at: number): void {
  view.generation = event.generation;
  view.digests = patched(view.digests, event.digests);
  view.uses = [...new Set([...view.uses, ...event.uses])];
  view.updatedAt = at;
  for (const kind of reconcileKinds) {
    const affected = routes[event.type].includes(kind) || view.required[kind] === undefined;
    if (affected && view.uses.includes(kind)) view.required[kind] = event.generation;
  }
}

/** The kinds whose writes come back to the watcher as echoes. */
const echoedKinds = new Set(['Secret', 'Service', 'StatefulSet', 'PodDisruptionBudget', 'Deployment', 'CronJob']);

function foldCompletion(view: ClusterView, event: EventOf<'JobCompleted'>, at: number): void {
  if (event.effects.some(({ kind }) => echoedKinds.has(kind))) {
    view.writtenAt = Math.max(view.writtenAt, at - event.durationMs);
  }
  if (event.report) {
    view.reports[event.job] = event.report;
    view.updatedAt = at;
  }
}

function patched(digests: Digests, changes: Record<string, string | null>): Digests {
  const entries = Object.entries({ ...digests, ...changes });
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== null));
}

/** The changes that turn `before` into `after`. */
export function changedDigests(before: Digests, after: Digests): Record<string, string | null> {
  const paths = Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]);
  return Object.fromEntries(paths.map((path) => [path, after[path] ?? null]));
}
