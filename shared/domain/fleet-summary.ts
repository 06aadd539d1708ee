import type { ClusterSummary, FleetQuery } from '../contract/api.ts';
import { timeOf } from '../contract/events.ts';
import { reconcileKinds } from '../contract/jobs.ts';
import type { StatusDetails } from '../contract/status-details.ts';
import { type ClusterView, type Fleet, isDeleting, isPaused, outstandingJobs } from './fleet.ts';
import { healthOf } from './health.ts';
import { holdOf, nextStatus } from './status.ts';

export interface Summary extends ClusterSummary {
  details: StatusDetails;
}

/** Works out the status as the status job does, from the log in place of the manifest. */
export function summarise(view: ClusterView): Summary {
  const { reports, generation, updatedAt } = view;
  const outstanding = outstandingJobs(view);
  const flags = { paused: isPaused(view), deleting: isDeleting(view) };
  // Besides an invalid manifest, this covers a status that cannot be written.
  const refusal = reports.status?.state === 'stalled' ? reports.status : undefined;
  const status = nextStatus({
    generation,
    previous: {},
    reports,
    inputs: (kind) => (outstanding.includes(kind) ? 'edited since' : (reports[kind]?.inputs ?? '')),
    wanted: reconcileKinds.filter((kind) => view.uses.includes(kind)),
    warnings: [],
    hold: holdOf({ ...flags, refusal }, reports),
    now: new Date(updatedAt),
  });
  const { users, members, backup } = status;
  const dates = users?.flatMap(({ nextRotation }) => (nextRotation ? [Date.parse(nextRotation)] : [])) ?? [];
  return {
    cluster: view.ref,
    ...healthOf(status, flags),
    updatedAt,
    members: members?.length ?? 0,
    users: users?.length ?? 0,
    warnings: status.warnings?.length ?? 0,
    nextRotation: dates.length > 0 ? Math.min(...dates) : undefined,
    details: { users, backup },
  };
}

/** Summarises a fleet again and again, at the cost of only the clusters that changed. */
export class Summaries {
  readonly #known = new WeakMap<ClusterView, Summary>();

  of(fleet: Fleet): Summary[] {
    return [...fleet.clusters.values()].map((view) => {
      const known = this.#known.get(view);
      if (known?.updatedAt === view.updatedAt) return known;
      const summary = summarise(view);
      // A further entry of the log's latest millisecond would change the view but not its time.
      if (view.updatedAt < timeOf(fleet.position)) this.#known.set(view, summary);
      return summary;
    });
  }
}

export function matching<T extends ClusterSummary>(summaries: readonly T[], query: FleetQuery): T[] {
  const words = query.search.toLowerCase().split(/\s+/).filter(Boolean);
  return summaries.filter(({ cluster: { kind, namespace, name }, state, reason, message }) => {
    if (kind !== (query.kind ?? kind) || namespace !== (query.namespace ?? namespace)) return false;
    if (words.length === 0) return true;
    const text = `${namespace}/${name} ${state} ${reason} ${message}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
}
