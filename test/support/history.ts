import { startOfLog } from '../../shared/domain/fleet.ts';
import { lastEntryId, readRange } from '../../shared/event-log/log.ts';

export async function eventsAfter(redis, position = startOfLog) {
  const events = [];
  for await (const entries of readRange(redis, position))
    events.push(...entries.map(({ id, event }) => ({ id, ...event })));
  return events;
}

/** What enters the log from now on. */
export async function followHistory(redis) {
  const position = await lastEntryId(redis);
  const events = () => eventsAfter(redis, position);
  const jobs = async () => (await events()).filter(({ type }) => type === 'JobCompleted');
  return { events, jobs, jobKinds: async () => [...new Set((await jobs()).map(({ job }) => job))].sort() };
}
