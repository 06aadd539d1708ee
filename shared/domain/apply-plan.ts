import type { Cluster, ClusterRef } from '../contract/cluster.ts';
import { childMarkers } from '../contract/markers.ts';
import type { Desired, KubeObject, Live } from '../contract/objects.ts';
import { quantityValue } from '../contract/quantity.ts';
import { digest, isRecord } from './digest.ts';
import { droppedPaths, ownedFields, uncoveredPaths } from './field-ownership.ts';

export type Owner = ClusterRef & Pick<Cluster, 'ownerReferences'>;

export interface ApplyOptions {
  /** The object serves every cluster of its namespace, so no manifest owns it. */
  shared?: boolean;
  /** Top-level `spec` maps that must be empty. Leaving one out of an apply would keep what others put there. */
  emptySpecFields?: readonly string[];
}

export type ApplyPlan<T extends KubeObject> =
  | { action: 'none' }
  | { action: 'refuse'; owner: string }
  | { action: 'create' | 'update'; object: Desired<T>; paths: string[] };

/** An apply with this resourceVersion creates an object but never changes one. */
const createOnly = '1';
const sharedMarker = 'shared';

/** Empty maps that select a variant, where any other empty value only restates a default. */
const meaningfulWhenEmpty = new Set(['emptyDir', 'labelSelector', 'namespaceSelector', 'downwardAPI', 'projected']);

/** pgherd's own labels and annotations, and its notes on a StatefulSet's template, which act on nothing. */
const markerPath =
  /^metadata\.(labels|annotations)\.pgherd\.io\/|\.annotations\.pgherd\.io\/(made-from|added-keys|dormant-fields)$/;
/** The API server writes quantities in a form of its own. */
const quantityPath = /\.resources\.(requests|limits)\.|\.(sizeLimit|divisor)$/;

export function ownerKey({ kind, namespace, name }: Omit<ClusterRef, 'uid'>): string {
  return `${kind}/${namespace}/${name}`;
}

/** Names whoever else controls the object: another controller, or another manifest of ours. */
export function foreignOwner(live: Live, owner: Owner): string | undefined {
  // Others may add themselves as owners of a namespace's ServiceAccount, which does not make it theirs.
  if (live.metadata.labels?.[childMarkers.cluster] === sharedMarker) return undefined;
  const claimed = live.metadata.annotations?.[childMarkers.owner];
  if (claimed && claimed !== ownerKey(owner)) return claimed;
  const controller = live.metadata.ownerReferences?.find((reference) => reference.controller);
  if (!controller) return undefined;
  const isManifest = controller.kind === owner.kind && controller.name === owner.name;
  const ownsManifest = owner.ownerReferences.some(({ uid }) => uid === controller.uid);
  // A reference that we copied from the manifest earlier is ours to replace.
  const copiedByUs = ownedFields(live)['f:metadata']?.['f:ownerReferences']?.[`k:{"uid":"${controller.uid}"}`];
  return isManifest || ownsManifest || copiedByUs ? undefined : `${controller.kind}/${controller.name}`;
}

/** Decides whether `live` needs a write to become `desired`, and builds that write as a compare-and-swap. */
export function planApply<T extends KubeObject>(
  desired: Desired<T>,
  live: Live<T> | undefined,
  owner: Owner,
  options: ApplyOptions & { takingOver?: boolean } = {},
): ApplyPlan<T> {
  const foreign = live && foreignOwner(live, owner);
  if (foreign) return { action: 'refuse', owner: foreign };

  const { name, namespace } = desired.metadata;
  const content = contentOf(desired, owner, options);
  const contentDigest = digest({ ...content, data: content.data && Object.keys(content.data).sort() });
  const toEmpty = (options.emptySpecFields ?? []).filter((field) => specOf(live)[field] !== undefined);
  // Fields that are being taken over count as ours, but hold another operator's values.
  const settled = toEmpty.length === 0 && !options.takingOver;
  if (live && settled && isApplied(content, contentDigest, live)) return { action: 'none' };

  const resourceVersion = live?.metadata.resourceVersion ?? createOnly;
  const annotations = {
    ...content.metadata.annotations,
    [childMarkers.applied]: `${contentDigest}.${resourceVersion}`,
  };
  const emptied = Object.fromEntries(toEmpty.map((field) => [field, {}]));
  const object = {
    ...content,
    ...(toEmpty.length > 0 && { spec: { ...specOf(content), ...emptied } }),
    metadata: { ...content.metadata, annotations, name, namespace, resourceVersion, uid: live?.metadata.uid },
  } as unknown as Desired<T>;
  if (!live) return { action: 'create', object, paths: [] };
  const paths = [
    ...differingPaths(content, live),
    ...droppedPaths(object, live, ownedFields(live)),
    ...toEmpty.map((field) => `spec.${field}`),
  ];
  return { action: 'update', object, paths: [...new Set(paths)].filter((path) => !markerPath.test(path)) };
}

/** Whether a watch event that follows `previousVersion` (none for a creation) is a write of pgherd's. */
export function isEcho(live: Live, previousVersion: string | undefined): boolean {
  const replaced = live.metadata.annotations?.[childMarkers.applied]?.split('.')[1];
  if (previousVersion !== undefined) return replaced === previousVersion;
  // A restored copy of an object that we created has the same annotation, but a second manager.
  return replaced === createOnly && live.metadata.managedFields?.length === 1;
}

type Content = KubeObject & { metadata: NonNullable<KubeObject['metadata']>; data?: Record<string, string> };

/** The fields that an apply owns: `desired` with our markers, without its identity, status and empty values. */
function contentOf(desired: Desired, owner: Owner, { shared }: ApplyOptions): Content {
  const {
    apiVersion: _version,
    kind: _kind,
    status: _status,
    metadata,
    ...rest
  } = desired as Desired & { status?: unknown };
  const labels = { ...metadata.labels, [childMarkers.cluster]: shared ? sharedMarker : owner.uid };
  const annotations = { ...metadata.annotations, [childMarkers.owner]: shared ? undefined : ownerKey(owner) };
  const { ownerReferences, finalizers } = metadata;
  return withoutEmpty({ ...rest, metadata: { labels, annotations, ownerReferences, finalizers } }) as Content;
}

function isApplied(content: Content, contentDigest: string, live: Live): boolean {
  return (
    live.metadata.annotations?.[childMarkers.applied]?.startsWith(`${contentDigest}.`) === true &&
    // The digest leaves out a Secret's values, which an annotation must not give away.
    differingPaths(content.data, (live as Content).data).length === 0 &&
    uncoveredPaths(content, ownedFields(live)).length === 0
  );
}

function specOf(object: object | undefined): Record<string, unknown> {
  return object && 'spec' in object && isRecord(object.spec) ? object.spec : {};
}

function withoutEmpty(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutEmpty);
  if (!isRecord(value)) return value;
  const kept: Record<string, unknown> = {};
  for (const [key, field] of Object.entries(value)) {
    const cleaned = withoutEmpty(field);
    if (cleaned === undefined || cleaned === null) continue;
    const empty = typeof cleaned === 'object' && Object.keys(cleaned).length === 0;
    if (!empty || meaningfulWhenEmpty.has(key)) kept[key] = cleaned;
  }
  return kept;
}

/**
 * The values of an applied object that differ from what was sent. Admission webhooks run after ownership is settled,
 * so what they change still counts as applied by pgherd.
 */
export function overriddenPaths(desired: Desired, live: Live): string[] {
  const { labels, annotations } = desired.metadata;
  return [
    ...differingPaths({ metadata: { labels, annotations } }, live),
    ...replacedValues(specOf(desired), specOf(live), 'spec').filter((path) => !quantityPath.test(path)),
  ];
}

function replacedValues(wanted: unknown, live: unknown, path: string): string[] {
  if (Array.isArray(wanted) && Array.isArray(live)) {
    if (wanted.length !== live.length) return [];
    return wanted.flatMap((item, index) => replacedValues(item, live[index], `${path}[${index}]`));
  }
  if (isRecord(wanted) && isRecord(live))
    return Object.keys(wanted).flatMap((key) => replacedValues(wanted[key], live[key], `${path}.${key}`));
  // An empty value asks for the default.
  return wanted && typeof wanted !== 'object' && live !== undefined && wanted !== live ? [path] : [];
}

/** The paths at which `live` lacks a value of `wanted`. What only `live` has does not count, except list items. */
export function differingPaths(wanted: unknown, live: unknown, path = ''): string[] {
  if (wanted === undefined) return [];
  if (Array.isArray(wanted)) {
    if (!Array.isArray(live) || live.length !== wanted.length) return [path];
    return wanted.flatMap((item, index) => differingPaths(item, live[index], `${path}[${index}]`));
  }
  if (!isRecord(wanted)) return isSameValue(wanted, live, path) ? [] : [path];
  const fields = isRecord(live) ? live : {};
  return Object.entries(wanted).flatMap(([key, field]) =>
    differingPaths(field, fields[key], path ? `${path}.${key}` : key),
  );
}

/** The server leaves out zero values, and respells quantities. */
function isSameValue(wanted: unknown, live: unknown, path: string): boolean {
  if (live === undefined) return !wanted;
  return quantityPath.test(path) ? quantityValue(String(wanted)) === quantityValue(String(live)) : wanted === live;
}
