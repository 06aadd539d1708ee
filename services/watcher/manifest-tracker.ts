import { type ClusterKind, type ClusterRef, parseCluster } from '../../shared/contract/cluster.ts';
import type { Config } from '../../shared/contract/config/index.ts';
import type { FleetEvent, ManifestEventType } from '../../shared/contract/events.ts';
import { finalizer, requests } from '../../shared/contract/markers.ts';
import type { Live, Unparsed } from '../../shared/contract/objects.ts';
import { deletionIntent } from '../../shared/domain/deletion.ts';
import { coreKinds, isHandledBy, isPausedManifest, usedKinds } from '../../shared/domain/features.ts';
import { lastWriter } from '../../shared/domain/field-ownership.ts';
import { type ClusterView, changedDigests, type Digests, isPaused } from '../../shared/domain/fleet.ts';
import {
  annotationPath,
  eventsForPath,
  isSpecPath,
  metadataDigests,
  specDigests,
} from '../../shared/domain/manifest-digests.ts';
import { signerOf } from '../../shared/domain/requester.ts';
import type { Change, WatchHandler } from '../../shared/kube/watch.ts';
import type { Settings } from '../../shared/runtime/settings.ts';
import type { Observer } from './observer.ts';
import { subscriptionsOf } from './sources.ts';

interface Seen {
  ref: ClusterRef;
  generation: number;
  digests: Digests;
  uses: readonly string[];
  finalized: boolean;
  /** What the log knew, until this session has seen the manifest itself. */
  view?: ClusterView;
}

interface Surroundings {
  settings: Settings;
  config(): Config;
  observer: Observer;
  emit(event: FleetEvent): void;
}

/** Compares the manifests of one kind in one namespace, or in all, with their last digests and raises the events. */
export class ManifestTracker implements WatchHandler<Unparsed> {
  readonly #kind: ClusterKind;
  readonly #around: Surroundings;
  readonly #seen = new Map<string, Seen>();

  constructor(kind: ClusterKind, views: readonly ClusterView[], around: Surroundings) {
    this.#kind = kind;
    this.#around = around;
    for (const view of views) this.#seen.set(view.ref.uid, { ...view, finalized: false, view });
  }

  onListed(manifest: Live<Unparsed>): void {
    this.onChange('MODIFIED', manifest);
  }

  onListEnd(uids: ReadonlySet<string>): void {
    for (const [uid, { ref, view }] of this.#seen) {
      if (uids.has(uid)) continue;
      const intent = deletionIntent(ref, this.#around.config(), new Date());
      // Its last annotations are unknown. The claims' own retention policy has done what the configuration asks.
      const tombstone = { protected: intent.protected || (view !== undefined && isPaused(view)), removeData: false };
      this.#forget({ type: 'ClusterRemoved', cluster: ref, tombstone });
    }
  }

  onChange(change: Change, manifest: Live<Unparsed>): void {
    const { metadata } = manifest;
    const before = this.#seen.get(metadata.uid);
    if (!isHandledBy(this.#around.settings.controllerId, metadata)) {
      if (before) this.#forget({ type: 'ClusterReleased', cluster: before.ref });
    } else if (change === 'DELETED') {
      const tombstone = deletionIntent(metadata, this.#around.config(), new Date());
      this.#forget({ type: 'ClusterRemoved', cluster: this.#refOf(manifest), tombstone });
    } else {
      const after = this.#inspect(manifest, before);
      this.#seen.set(metadata.uid, after);
      this.#raise(manifest, before, after);
    }
  }

  /** Parses the manifest only if this session has not seen it so: most watch events are status writes. */
  #inspect(manifest: Live<Unparsed>, before: Seen | undefined): Seen {
    const { metadata } = manifest;
    const generation = metadata.generation ?? 0;
    const finalized = metadata.finalizers?.includes(finalizer) ?? false;
    const metadataNow = metadataDigests(metadata);
    if (before && !before.view && before.generation === generation) {
      if (Object.keys(changedDigests(before.digests, metadataNow)).every(isSpecPath)) return { ...before, finalized };
    }
    const { observer, config, settings } = this.#around;
    const ref = this.#refOf(manifest);
    const parsed = parseCluster(manifest);
    const cluster = parsed.ok ? parsed.cluster : undefined;
    observer.subscribe(ref, subscriptionsOf(ref, cluster, config(), settings.operatorNamespace), before?.view);
    const digests = { ...specDigests(manifest.spec), ...metadataNow };
    const uses = cluster ? usedKinds(cluster, config()) : (before?.uses ?? coreKinds);
    return { ref, generation, finalized, digests, uses };
  }

  #raise({ metadata }: Live<Unparsed>, before: Seen | undefined, after: Seen): void {
    const changes = changedDigests(before?.digests ?? {}, after.digests);
    const events = new Map<ManifestEventType, typeof changes>();
    if (before) {
      for (const [path, digest] of Object.entries(changes)) {
        for (const type of eventsForPath(path, this.#around.config()))
          events.set(type, { ...events.get(type), [path]: digest });
      }
      const edits = after.generation - before.generation;
      if (edits > 1 || edits < 0 || (edits === 1 && events.size === 0)) events.set('EditsMissed', {});
      // The configuration's limits can give instances to a manifest that asks for none.
      const gotServer = after.uses.includes('user-init') && !before.uses.includes('user-init');
      if (gotServer && !events.has('InstancesChanged')) events.set('InstancesChanged', {});
      if (before.finalized && !after.finalized && !metadata.deletionTimestamp) events.set('FinalizerRemoved', {});
    } else {
      events.set('ClusterAdded', changes);
      if (isPausedManifest(metadata)) events.set('PauseChanged', {});
      if (metadata.deletionTimestamp) events.set('DeletionRequested', {});
    }
    // A signature that an earlier write left on the manifest says nothing of this one.
    const signer =
      before && changes[annotationPath(requests.requestedBy)] && signerOf(metadata.annotations?.[requests.requestedBy]);
    for (const [type, digests] of events) {
      const actor =
        (/^(Reconcile|Rotation|Switchover)Requested$|^PauseChanged$/.test(type) && signer) || lastWriter(metadata);
      this.#around.emit({
        type,
        cluster: after.ref,
        generation: after.generation,
        digests,
        uses: [...after.uses],
        actor,
      });
    }
  }

  #forget(event: FleetEvent & { cluster: ClusterRef }): void {
    this.#seen.delete(event.cluster.uid);
    this.#around.observer.unsubscribe(event.cluster.uid);
    this.#around.emit(event);
  }

  #refOf({ metadata: { namespace, name, uid } }: Live): ClusterRef {
    return { kind: this.#kind, namespace, name, uid };
  }
}
