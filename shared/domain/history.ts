import type { HistoryRecord } from '../contract/api.ts';
import {
  type EventOf,
  type FleetEvent,
  isManifestEvent,
  isObservation,
  type LogEntry,
  type ManifestEvent,
  type ObservationEvent,
  timeOf,
} from '../contract/events.ts';
import { requests } from '../contract/markers.ts';
import { describeEffects } from './effect-summary.ts';
import { annotationPath, deletionPath, pausedDigest } from './manifest-digests.ts';

const requesterPath = annotationPath(requests.requestedBy);
const maxNamed = 4;

const changedPaths = ({ digests }: { digests: object }) =>
  Object.keys(digests).filter((path) => path !== requesterPath);

/** Whether an event tells a person anything, or is only pgherd's bookkeeping. */
export function isNews(event: FleetEvent): boolean {
  if (event.type === 'ChildrenRecorded') return false;
  if (event.type === 'OtherFieldsChanged' || event.type === 'ConfigChanged') return changedPaths(event).length > 0;
  return true;
}

/** An entry of the log in plain words. Digests are left out: one of a short value would give that value away. */
export function recordOf({ id, event }: LogEntry & { event: FleetEvent }): HistoryRecord {
  const head = { id, time: new Date(timeOf(id)).toISOString(), type: event.type };
  const cluster = 'cluster' in event ? event.cluster : undefined;
  if (event.type === 'JobCompleted') {
    const { job: kind, cause, state, waitedMs, durationMs, effects, effectCount } = event;
    const job = { kind, cause, state, waitedMs, durationMs, effects, effectCount };
    return { ...head, cluster, summary: describeJob(event), job };
  }
  return {
    ...head,
    cluster,
    summary: describeChange(event),
    actor: 'actor' in event ? event.actor : undefined,
    paths: 'digests' in event ? changedPaths(event) : undefined,
  };
}

function describeChange(event: Exclude<FleetEvent, { type: 'JobCompleted' }>): string {
  if (isManifestEvent(event)) return describeEdit(event);
  if (isObservation(event)) return describeObservation(event);
  switch (event.type) {
    case 'ClusterRemoved':
      return 'manifest deleted';
    case 'ClusterReleased':
      return 'handed to another controller, or no longer watched';
    case 'ConfigChanged':
      return `configuration changed: ${listed(changedPaths(event).map(code))}`;
    case 'ConfigRejected':
      return `configuration rejected: ${event.message}`;
    case 'ProjectionsRebuilt':
      return 'projections rebuilt from the log';
    case 'ChildrenRecorded':
      return 'own writes recorded';
  }
}

function describeEdit(event: ManifestEvent): string {
  const { type, digests } = event;
  const paths = changedPaths(event);
  const withdrawn = paths.length > 0 && paths.every((path) => digests[path] === null);
  if (type === 'ClusterAdded') return 'manifest found';
  if (type === 'EditsMissed') return 'edited more often than could be followed';
  if (type === 'FinalizerRemoved') return 'finalizer removed';
  if (type === 'PauseChanged') return paths.every((path) => digests[path] === pausedDigest) ? 'paused' : 'resumed';
  if (type === 'DeletionRequested' && (paths.length === 0 || deletionPath in digests)) return 'deletion requested';
  if (type === 'ReconcileRequested' && !withdrawn) return 'reconcile requested';
  if (type === 'SwitchoverRequested' && !withdrawn) return 'switchover requested';
  if (type === 'RotationRequested' && !withdrawn) {
    return `rotation of ${listed(paths.map((path) => code(path.slice(path.indexOf('/') + 1))))} requested`;
  }
  return listed(paths.map((path) => `${describePath(path)} ${digests[path] === null ? 'removed' : 'changed'}`));
}

function describePath(path: string): string {
  const [, group, key] = /^(annotation|label)s\.(.*)$/.exec(path) ?? [];
  return key ? `${group} ${code(key)}` : code(path);
}

function describeObservation({ type, object, change }: ObservationEvent): string {
  const what = type.replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter}`).toLowerCase();
  if (!object) return `${what}, or first seen, before the watcher started`;
  const [kind, name = ''] = object.split(' ');
  if (type === 'PrimaryChanged') return `${what}: ${kind} ${code(name)}`;
  return `${kind} ${code(name)} ${type === 'PodsChanged' && change === 'edited' ? 'changed state' : change}`;
}

function describeJob({ state, report, effects, effectCount }: EventOf<'JobCompleted'>): string {
  const made = describeEffects(effects, effectCount);
  if (state === 'done') return made || 'nothing to change';
  const cause = report && (report.message || report.reason);
  const trouble = cause ? `${state}: ${cause}`.replace(/^waiting: waiting/, 'waiting') : `${state}, as before`;
  return made ? `${made}; ${trouble}` : trouble;
}

const code = (text: string) => `\`${text}\``;

function listed(items: string[]): string {
  const more = items.length - maxNamed;
  return items.slice(0, maxNamed).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
