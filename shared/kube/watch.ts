import { createInterface } from 'node:readline';
import type { Logger } from 'pino';
import type { KubeObject, Live } from '../contract/objects.ts';
import { backoffMs, messageOf, pause } from '../runtime/retry.ts';
import { type KubeClient, metadataAccept, type Selection, selectorsOf } from './client.ts';
import { hasStatus, KubeError } from './errors.ts';
import { pathOf, type Resource } from './resources.ts';

export type Change = 'ADDED' | 'MODIFIED' | 'DELETED';

export interface WatchHandler<T extends KubeObject> {
  /** One object of a list. A list comes first, and again whenever the watch cannot resume. */
  onListed(object: Live<T>): void;
  /** The list is complete: what it did not contain is gone. */
  onListEnd(uids: ReadonlySet<string>): void;
  onChange(change: Change, object: Live<T>): void;
  /** The server has accepted a watch, which it does anew every few seconds. */
  onAlive?(): void;
  /** Follows a list that came so late that an object may have come and gone unseen. */
  onGap?(): void;
  /** The kind is not installed, or not ours to read. The watch keeps trying. */
  onUnavailable?(error: KubeError): void;
}

type WatchLine<T extends KubeObject> =
  | { type: Change | 'BOOKMARK'; object: Live<T> }
  | { type: 'ERROR'; object: { code: number; reason: string; message: string } };

/** The server ends each watch after this time, so a connection that stays silent for longer is dead. */
const watchSeconds = 12;
const unavailableRetryMs = 5000;
const gapMs = 1000;

/** Lists, then watches, until the signal aborts. It outlives every failure and keeps no objects. */
export async function listAndWatch<T extends KubeObject>(
  kube: KubeClient,
  resource: Resource<T>,
  selection: Selection,
  handler: WatchHandler<T>,
  { log, signal }: { log: Logger; signal: AbortSignal },
): Promise<void> {
  let resourceVersion: string | undefined;
  let failures = 0;
  let completeAt = performance.now();

  async function list(): Promise<void> {
    const uids = new Set<string>();
    let listedAt: string | undefined;
    for await (const page of kube.pages(resource, selection, signal)) {
      for (const object of page.items) {
        uids.add(object.metadata.uid);
        handler.onListed(object);
      }
      listedAt = page.metadata.resourceVersion;
    }
    handler.onListEnd(uids);
    if (performance.now() - completeAt > gapMs) handler.onGap?.();
    completeAt = performance.now();
    resourceVersion = listedAt;
  }

  async function watch(): Promise<void> {
    const body = await kube.transport.send({
      method: 'GET',
      path: pathOf(resource, { namespace: selection.namespace }),
      query: {
        ...selectorsOf(selection),
        watch: true,
        resourceVersion,
        allowWatchBookmarks: true,
        timeoutSeconds: watchSeconds,
      },
      headers: selection.metadataOnly ? metadataAccept('PartialObjectMetadata') : undefined,
      silenceMs: (watchSeconds + 3) * 1000,
      signal,
    });
    handler.onAlive?.();
    // It repeats the body's errors, also those that come after the loop has ended, which would end the process.
    const lines = createInterface({ input: body }).on('error', () => {});
    try {
      for await (const text of lines) {
        const line = JSON.parse(text) as WatchLine<T>;
        if (line.type === 'ERROR') throw new KubeError(line.object.code, line.object.reason, line.object.message);
        if (line.type !== 'BOOKMARK') handler.onChange(line.type, line.object);
        resourceVersion = line.object.metadata.resourceVersion;
      }
    } finally {
      body.on('error', () => {}).destroy();
    }
  }

  while (!signal.aborted) {
    try {
      if (resourceVersion === undefined) await list();
      const startedAt = performance.now();
      await watch();
      completeAt = performance.now();
      failures = 0;
      // A proxy that ends each watch at once must not make this spin.
      if (completeAt - startedAt < 100) await pause(100, signal);
    } catch (error) {
      if (signal.aborted) return;
      // 410: our version is too old. 504: it is too new, as after a restore of etcd.
      const cannotResume = hasStatus(error, 403, 404, 410, 504);
      if (cannotResume) resourceVersion = undefined;
      const unavailable = hasStatus(error, 403, 404);
      if (unavailable) handler.onUnavailable?.(error);
      else if (!cannotResume) log.warn({ kind: resource.kind, error: messageOf(error) }, 'the watch failed; resuming');
      await pause(unavailable ? unavailableRetryMs : backoffMs(failures++, 100, 2000), signal);
    }
  }
}
