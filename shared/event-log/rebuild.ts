import type { Redis } from 'ioredis';
import type { ReplayAnswer } from '../contract/api.ts';
import { digest } from '../domain/digest.ts';
import { type ClusterView, type Fleet, startOfLog } from '../domain/fleet.ts';
import { execute } from '../runtime/redis.ts';
import { keys } from './keys.ts';
import { appending } from './log.ts';
import { loadFleet, replayFleet, saveSnapshot } from './projection.ts';

/** Only digests are kept, so that a replay holds one copy of the fleet at a time. */
function outline({ position, clusters }: Fleet) {
  const entries = [...clusters].map(([uid, view]) => [uid, { ref: view.ref, digest: digest(view) }] as const);
  return { position, clusters: new Map(entries) };
}

/** Folds the log afresh, replaces the latest snapshot with the result, and tells the log's followers to load it. */
export async function rebuildProjections(redis: Redis, actor: string): Promise<ReplayAnswer> {
  const started = Date.now();
  // A snapshot past the dispatcher's position would make it skip events.
  const stored = await loadFleet(redis, (await redis.get(keys.dispatched)) ?? startOfLog).then(outline);
  const rebuilt = await replayFleet(redis, stored.position);
  const corrected = [...new Map<string, Pick<ClusterView, 'ref'>>([...stored.clusters, ...rebuilt.clusters])]
    .filter(([uid]) => stored.clusters.get(uid)?.digest !== digest(rebuilt.clusters.get(uid)))
    .map(([, { ref }]) => `${ref.namespace}/${ref.name}`);
  await saveSnapshot(redis, rebuilt);
  await execute(appending(redis.multi(), { type: 'ProjectionsRebuilt', actor }));
  return { position: rebuilt.position, clusters: rebuilt.clusters.size, corrected, durationMs: Date.now() - started };
}
