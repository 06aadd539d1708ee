import { z } from 'zod';
import { statusDetailsSchema } from './status-details.ts';

/** The jobs that converge one part of a cluster, each with the status condition that it owns. */
export const conditionTypes = {
  'secret-sync': 'SecretsReady',
  'user-init': 'UsersReady',
  'password-rotation': 'RotationReady',
  'service-reconcile': 'ServicesReady',
  workload: 'WorkloadReady',
  pooler: 'PoolerReady',
  'logical-backup': 'BackupReady',
  streams: 'StreamsReady',
} as const;

export type ReconcileKind = keyof typeof conditionTypes;
export const reconcileKinds = Object.keys(conditionTypes) as ReconcileKind[];

/** Every job kind has a queue of the same name. */
export const jobKinds = [...reconcileKinds, 'status', 'deletion'] as const;
export const jobKindSchema = z.enum(jobKinds);
export type JobKind = z.infer<typeof jobKindSchema>;

/** One change that a job made, or in a dry run would make. It is shown to people, so it never holds a secret. */
export const effectSchema = z.object({
  /** A verb in the imperative: `create`, `update`, `delete`, `rotate`, `restart`, `switch over`. */
  action: z.string(),
  /** A Kubernetes kind, or `Role`, `Database`, `Patroni` and the like. */
  kind: z.string(),
  name: z.string(),
  /** The changed paths, the reason, or SQL without its verifier. */
  detail: z.string().optional(),
  /** Also publishes the effect as a Kubernetes Event with this reason. */
  event: z.string().optional(),
  /** Database pods stop because of it. */
  disruptive: z.boolean().optional(),
});
export type Effect = z.infer<typeof effectSchema>;

/** The action of an effect that changes nothing but pgherd's own labels, annotations and notes. */
export const markAction = 'mark';

/** How the latest run of one job kind ended for one cluster. */
export const reportSchema = z.object({
  /** `failed` is a thrown error, which a retry may fix. */
  state: z.enum(['done', 'waiting', 'stalled', 'failed']),
  reason: z.string(),
  message: z.string(),
  /** Not done, but applications are served, so the cluster counts as Ready. */
  serving: z.boolean().optional(),
  warnings: z.array(z.string()).optional(),
  details: statusDetailsSchema.optional(),
  /** The manifest generation that the job read, and a digest of the spec fields that bear on the job. */
  generation: z.number(),
  inputs: z.string(),
});
export type Report = z.infer<typeof reportSchema>;
