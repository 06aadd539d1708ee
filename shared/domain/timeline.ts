import type { HistoryRecord } from '../contract/api.ts';

export interface TimelineEntry {
  /** The change, or a job that no listed change led to. */
  record: HistoryRecord;
  /** A quiet job changed nothing, and neither met trouble nor ended any. */
  jobs: (HistoryRecord & { quiet: boolean })[];
}

/** Puts each job under the change that led to it. Takes the oldest record first and gives the newest entry first. */
export function timelineOf(records: readonly HistoryRecord[]): TimelineEntry[] {
  const entries = new Map<string, TimelineEntry>();
  const unfinished = new Set<string>();
  for (const record of records) {
    const { job } = record;
    const entry = (job && entries.get(job.cause)) ?? { record, jobs: [] };
    entries.set(entry.record.id, entry);
    if (!job) continue;
    const idle = job.state === 'done' && job.effectCount === 0;
    const recovered = idle && unfinished.has(job.kind);
    entry.jobs.push({ ...record, summary: recovered ? 'done now' : record.summary, quiet: idle && !recovered });
    if (job.state === 'done') unfinished.delete(job.kind);
    else unfinished.add(job.kind);
  }
  return [...entries.values()].reverse();
}
