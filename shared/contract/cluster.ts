import type { V1OwnerReference } from '@kubernetes/client-node';
import { z } from 'zod';
import { type ExternalSpec, externalSpecSchema } from './manifest/external.ts';
import { type ManagedSpec, managedSpecSchema, retiredFields } from './manifest/managed.ts';
import { sizeProblems } from './manifest/size.ts';
import { unusedFieldWarnings } from './manifest/unused.ts';
import { isMap } from './outline.ts';
import { parseWritten, type Refusal, refuse } from './parse.ts';
import { type Problem, plainMessages, problemsOf } from './problem.ts';
import { clusterStatusSchema } from './status.ts';

export type { ExternalServer, ExternalSpec } from './manifest/external.ts';
export type { ManagedSpec } from './manifest/managed.ts';
export { describeProblem, type Problem } from './problem.ts';

export const apiVersions = { postgresql: 'acid.zalan.do/v1', ExternalPostgres: 'pgherd.io/v1alpha1' } as const;

export const clusterKindSchema = z.enum(['postgresql', 'ExternalPostgres']);
export type ClusterKind = z.output<typeof clusterKindSchema>;

export const clusterRefSchema = z.object({
  kind: clusterKindSchema,
  namespace: z.string(),
  name: z.string(),
  uid: z.string(),
});
export type ClusterRef = z.output<typeof clusterRefSchema>;

/** All of a manifest but its spec. What the API server fills in is empty for one read from a file. */
export type ClusterHead = ClusterRef & {
  apiVersion: string;
  generation: number;
  resourceVersion: string;
  /** RFC 3339. */
  createdAt: string;
  deleting: boolean;
  labels: Record<string, string>;
  annotations: Record<string, string>;
  ownerReferences: V1OwnerReference[];
  finalizers: string[];
  status: z.output<typeof clusterStatusSchema>;
};

export type ManagedCluster = ClusterHead & { kind: 'postgresql'; spec: ManagedSpec };
export type ExternalCluster = ClusterHead & { kind: 'ExternalPostgres'; spec: ExternalSpec };
export type Cluster = ManagedCluster | ExternalCluster;

export type ParsedCluster = { ok: true; cluster: Cluster; warnings: Problem[] } | Refusal;

const orElse = <Schema extends z.ZodType>(schema: Schema, fallback: () => z.output<Schema>) =>
  schema.nullish().transform((value) => value ?? fallback());

const optionalText = orElse(z.string(), () => '');
const stringMap = orElse(z.record(z.string(), z.string('must be text: put it in quotes')), () => ({}));

const headSchema = z.object({
  kind: clusterKindSchema,
  apiVersion: z.string().optional(),
  metadata: z.object({
    name: z.string().min(1),
    namespace: orElse(z.string(), () => 'default'),
    uid: optionalText,
    resourceVersion: optionalText,
    creationTimestamp: optionalText,
    deletionTimestamp: optionalText,
    generation: orElse(z.number(), () => 1),
    labels: stringMap,
    annotations: stringMap,
    ownerReferences: orElse(z.array(z.custom<V1OwnerReference>(isMap)), () => []),
    finalizers: orElse(z.array(z.string()), () => []),
  }),
  // Old versions of Zalando's operator wrote a bare word here.
  status: clusterStatusSchema.catch(() => clusterStatusSchema.parse({})),
});

/** Reads a manifest whose spec may be invalid, as it still needs its status written and its finalizer released. */
export function parseClusterHead(raw: unknown): { ok: true; head: ClusterHead } | Refusal {
  const result = headSchema.safeParse(raw, { error: plainMessages });
  if (!result.success) return refuse(problemsOf(result.error));

  const { kind, apiVersion = apiVersions[kind], metadata, status } = result.data;
  if (apiVersion !== apiVersions[kind])
    return refuse([{ path: ['apiVersion'], message: `must be ${apiVersions[kind]}` }]);

  const { creationTimestamp, deletionTimestamp, ...rest } = metadata;
  const head = { kind, apiVersion, ...rest, createdAt: creationTimestamp, deleting: deletionTimestamp !== '', status };
  return { ok: true, head };
}

const managedSchema = z.object({ spec: managedSpecSchema });
const externalSchema = z.object({ spec: externalSpecSchema });

export function parseCluster(raw: unknown): ParsedCluster {
  const parsed = parseClusterHead(raw);
  if (!parsed.ok) return parsed;

  if (!isMap(raw) || !isMap(raw.spec)) return refuse([{ path: ['spec'], message: 'is required, as a map of fields' }]);
  const { spec } = raw;

  const oversized = sizeProblems(spec);
  if (oversized.length > 0) return refuse(oversized);

  // What is left beside the spec has mostly slipped out of it by a wrong indent.
  const { apiVersion, kind, metadata, status, ...strays } = raw;
  const written = { ...strays, spec };
  return parsed.head.kind === 'postgresql' ? parseManaged(parsed.head, written) : parseExternal(parsed.head, written);
}

type Written = { spec: Record<string, unknown> };

function parseExternal(head: ClusterHead, written: Written): ParsedCluster {
  const parsed = parseWritten(externalSchema, written);
  if (!parsed.ok) return parsed;
  return { ok: true, cluster: { ...head, kind: 'ExternalPostgres', ...parsed.value }, warnings: parsed.warnings };
}

function parseManaged(head: ClusterHead, written: Written): ParsedCluster {
  const spec = { ...written.spec };
  const warnings: Problem[] = [];
  for (const [retired, current] of Object.entries(retiredFields)) {
    if (!(retired in spec)) continue;
    const effect = current in spec ? `has no effect beside ${current}` : `is read as ${current}`;
    warnings.push({ path: ['spec', retired], message: `is a retired name and ${effect}` });
    spec[current] ??= spec[retired] ?? null;
    delete spec[retired];
  }

  const parsed = parseWritten(managedSchema, { ...written, spec });
  if (!parsed.ok) return parsed;
  warnings.push(...parsed.warnings, ...unusedFieldWarnings(parsed.value.spec));
  return { ok: true, cluster: { ...head, kind: 'postgresql', ...parsed.value }, warnings };
}
