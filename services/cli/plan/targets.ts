import type { ClusterKind } from '../../../shared/contract/cluster.ts';
import type { Live, Metadata, Unparsed } from '../../../shared/contract/objects.ts';
import { hasStatus } from '../../../shared/kube/errors.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { type Found, findCluster, listClusters } from '../kube-access.ts';
import type { EditedManifest, Edits } from './edits.ts';
import type { Snapshot } from './snapshot.ts';

export interface Target {
  kind: ClusterKind;
  /** As the API server would have it once the files are applied. */
  manifest: Live<Unparsed>;
  live: Live<Unparsed> | undefined;
}

export interface Scope {
  names: string[];
  selector: string | undefined;
  /** Undefined for all. */
  namespace: string | undefined;
  /** For an object in a file that names none. */
  defaultNamespace: string;
  /** It was given with -n, so a file must not name another. */
  isExplicit: boolean;
}

const lastAppliedKey = 'kubectl.kubernetes.io/last-applied-configuration';
const unborn = { uid: '00000000-0000-0000-0000-000000000000', resourceVersion: '0' };

const keyOf = ({ kind, manifest: { metadata } }: Found) => `${metadata.namespace}/${metadata.name} (${kind})`;

/** The clusters to plan for, sorted. */
export async function findTargets(kube: Snapshot, scope: Scope, edits: Edits) {
  await Promise.all(edits.companions.map((companion) => assumeApplied(kube, scope, companion)));
  const edited = new Map<string, Target>();
  for (const target of await Promise.all(edits.manifests.map((edit) => editedTarget(kube, scope, edit)))) {
    if (edited.has(keyOf(target))) throw new Error(`the files describe ${keyOf(target)} twice`);
    edited.set(keyOf(target), target);
  }

  // A configuration bears on every cluster, so manifests beside it do not narrow the plan.
  const onlyEdited = edited.size > 0 && !edits.configuration && scope.names.length === 0;
  const { found, warnings } = onlyEdited ? { found: [], warnings: [] } : await findLive(kube, scope);
  const targets = new Map<string, Target>(found.map((one) => [keyOf(one), { ...one, live: one.manifest }]));
  for (const [key, target] of edited) if (scope.names.length === 0 || targets.has(key)) targets.set(key, target);
  const sorted = [...targets].sort(([a], [b]) => a.localeCompare(b, 'en'));
  return { targets: sorted.map(([, target]) => target), warnings };
}

async function findLive(kube: Snapshot, { names, namespace, selector }: Scope) {
  if (names.length > 0) {
    if (selector) throw new Error('give either names or --selector');
    return { found: await Promise.all(names.map((name) => findCluster(kube, name, namespace))), warnings: [] };
  }
  const { found, refusal } = await listClusters(kube, { namespace, labels: selector });
  return { found, warnings: hasStatus(refusal, 403) ? [`some clusters are left out: ${refusal.message}`] : [] };
}

async function editedTarget(
  kube: Snapshot,
  scope: Scope,
  { file, kind, name, object }: EditedManifest,
): Promise<Target> {
  const namespace = object.metadata?.namespace || scope.defaultNamespace;
  if (scope.isExplicit && namespace !== scope.namespace)
    throw new Error(`${file}: ${name} is in the namespace ${namespace}, but -n says ${scope.namespace}`);
  const live = await kube.get(resources[kind], { namespace, name });
  const metadata = appliedMetadata({ ...object.metadata, name, namespace }, live);
  return { kind, live, manifest: { ...object, metadata, status: live?.status } };
}

async function assumeApplied(kube: Snapshot, scope: Scope, object: Edits['companions'][number]): Promise<void> {
  const resource = resources[object.kind];
  const key = { name: object.metadata.name, namespace: object.metadata.namespace ?? scope.defaultNamespace };
  const live = await kube.get<Unparsed & { data?: object }>(resource, key);
  // A Secret that a person supplies gets further keys from its operator.
  const data = { ...(object.kind === 'Secret' && live?.data), ...object.data };
  const applied = { ...live, data, metadata: appliedMetadata({ ...object.metadata, ...key }, live) };
  kube.assume(resource, applied);
}

/** As with `kubectl apply`, labels and annotations that others set stay, and those of the previous file go. */
function appliedMetadata(written: Metadata & { name: string; namespace: string }, live: Live | undefined) {
  const previous = lastApplied(live);
  const merged = (field: 'labels' | 'annotations') => {
    const others = Object.entries(live?.metadata[field] ?? {}).filter(([key]) => !(key in (previous[field] ?? {})));
    return { ...Object.fromEntries(others), ...written[field] };
  };
  const { name, namespace } = written;
  const base = live?.metadata ?? { name, namespace, ...unborn, creationTimestamp: new Date().toISOString() };
  return { ...base, labels: merged('labels'), annotations: merged('annotations') };
}

function lastApplied(live: Live | undefined): Metadata {
  try {
    return JSON.parse(live?.metadata.annotations?.[lastAppliedKey] ?? '').metadata ?? {};
  } catch {
    return {};
  }
}
