import type { HistoryRecord } from '../contract/api.ts';

export interface TimelineEntry {
  /** The change, or a job that no listed change led to. */
  record: HistoryRecord;
  jobs: HistoryRecord[];
}

/** Puts each job under the change that led to it. Takes the oldest record first and gives the newest entry first. */
export function timelineOf(records: readonly HistoryRecord[]): TimelineEntry[] {
  const entries = new Map<string, TimelineEntry>();
  for (const record of records) {
    const cause = record.job && entries.get(record.job.cause);
    if (cause) cause.jobs.push(record);
    else entries.set(record.id, { record, jobs: [] });
  }
  return [...entries.values()].reverse();
}
