import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import type { Redis } from 'ioredis';
import type { Logger } from 'pino';
import type { LogEntry } from '../contract/events.ts';
import { type ClusterView, emptyFleet, evolve, type Fleet } from '../domain/fleet.ts';
import { execute } from '../runtime/redis.ts';
import { persist } from '../runtime/retry.ts';
import { keys } from './keys.ts';
import { firstEntryId, readNext, readRange } from './log.ts';

const snapshotFormat = 1;

type Snapshot = Omit<Fleet, 'clusters'> & { format: number; clusters: ClusterView[] };

function encode(fleet: Fleet): Promise<Buffer> {
  const snapshot: Snapshot = { ...fleet, format: snapshotFormat, clusters: [...fleet.clusters.values()] };
  return promisify(gzip)(JSON.stringify(snapshot), { level: 1 });
}

/** A snapshot is only a shortcut, so one that is corrupt (gzip checks that) or of a newer format counts as missing. */
async function readSnapshot(redis: Redis, key: string): Promise<Fleet | undefined> {
  const stored = await redis.getBuffer(key);
  const json = stored && (await promisify(gunzip)(stored).catch(() => undefined));
  if (!json) return undefined;
  const { format, clusters, ...rest } = JSON.parse(json.toString()) as Snapshot;
  if (format !== snapshotFormat) return undefined;
  const anchor = await redis.xrange(keys.events, rest.position, rest.position);
  return anchor.length > 0 ? { ...rest, clusters: new Map(clusters.map((view) => [view.ref.uid, view])) } : undefined;
}

/** Advances the fleet in place. */
export async function foldUpTo(redis: Redis, fleet: Fleet, end: string): Promise<Fleet> {
  for await (const entries of readRange(redis, fleet.position, end)) {
    for (const entry of entries) evolve(fleet, entry);
  }
  return fleet;
}

/** The fold of all that the log still holds up to `end`, on top of what was trimmed. */
export async function replayFleet(redis: Redis, end = '+'): Promise<Fleet> {
  const first = await firstEntryId(redis);
  const fleet = await foldUpTo(redis, (await readSnapshot(redis, keys.baseSnapshot)) ?? emptyFleet(), end);
  // Trimming may have removed entries that the fold had yet to read. They are in the new base.
  return (await firstEntryId(redis)) === first ? fleet : replayFleet(redis, end);
}

/** The same fold as `replayFleet`, from the latest snapshot. That is never past the dispatcher's position. */
export async function loadFleet(redis: Redis, end = '+'): Promise<Fleet> {
  const latest = await readSnapshot(redis, keys.latestSnapshot);
  return latest ? foldUpTo(redis, latest, end) : replayFleet(redis, end);
}

export async function saveSnapshot(redis: Redis, fleet: Fleet): Promise<void> {
  if (fleet.position !== emptyFleet().position) await redis.set(keys.latestSnapshot, await encode(fleet));
}

/** Folds the entries before `position` into the base snapshot and removes them, in one transaction. */
export async function trimBefore(redis: Redis, position: string): Promise<void> {
  const base = await replayFleet(redis, position);
  await execute(
    redis
      .multi()
      .set(keys.baseSnapshot, await encode(base))
      .xtrim(keys.events, 'MINID', base.position),
  );
}

export const callsForReload = (entries: LogEntry[]) =>
  entries.some(({ event }) => event?.type === 'ProjectionsRebuilt');

export interface Follower {
  /** Called at the start, and again after a replay, or whenever Redis has lost entries or a handler has thrown. */
  load(): Promise<Fleet>;
  /** Called after `fleet` has folded the entry. */
  onEntry(entry: LogEntry, fleet: Fleet): void;
  /** Called after each batch, and about once a second while the log is quiet. */
  onBatch?(fleet: Fleet, size: number): Promise<void>;
}

/** Keeps a fold of the log up to date until the signal aborts. */
export async function followLog(redis: Redis, follower: Follower, options: { log: Logger; signal: AbortSignal }) {
  const connection = redis.duplicate({ socketTimeout: redis.options.socketTimeout });
  // The first connection reports outages.
  connection.on('error', () => {});
  options.signal.addEventListener('abort', () => connection.disconnect(), { once: true });
  const follow = async () => {
    let fleet = await follower.load();
    while (!options.signal.aborted) {
      const entries = await readNext(connection, fleet.position, 1000);
      for (const entry of entries) {
        evolve(fleet, entry);
        follower.onEntry(entry, fleet);
      }
      await follower.onBatch?.(fleet, entries.length);
      if (callsForReload(entries)) fleet = await follower.load();
    }
  };
  await persist('follow the event log', follow, options);
}
