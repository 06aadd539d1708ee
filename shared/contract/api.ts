import { z } from 'zod';
import { type ClusterRef, clusterKindSchema, clusterRefSchema } from './cluster.ts';
import { type ClusterState, clusterStates } from './cluster-states.ts';
import { effectSchema, jobKindSchema, reportSchema } from './jobs.ts';
import type { ClusterStatus } from './status.ts';

// What the dashboard's API takes and gives. Its pages and the CLI are its clients.

const page = {
  offset: z.coerce.number().int().min(0).default(0),
  limit: z.coerce.number().int().min(1).max(1000).default(50),
};

export interface Health {
  state: ClusterState;
  reason: string;
  message: string;
}

export interface SessionAnswer {
  user: string;
  /** May read clusters in every namespace, and so the queues. */
  clusterWide: boolean;
}

export const fleetQuerySchema = z.object({
  /** Words that must all occur in the name, the namespace or the cause. */
  search: z.string().max(200).default(''),
  state: z.enum(clusterStates).optional(),
  namespace: z.string().optional(),
  kind: clusterKindSchema.optional(),
  ...page,
});
export type FleetQuery = z.infer<typeof fleetQuerySchema>;

export interface ClusterSummary extends Health {
  cluster: ClusterRef;
  /** Milliseconds, like every time in an answer that is a number. */
  updatedAt: number;
  members: number;
  users: number;
  warnings: number;
  nextRotation?: number;
}

export interface FleetAnswer {
  /** Under every filter but the one by state. */
  counts: Record<ClusterState, number>;
  total: number;
  items: ClusterSummary[];
  namespaces: string[];
  overdueRotations: number;
  configProblem?: string;
}

export interface ClusterAnswer extends Health {
  cluster: ClusterRef;
  /** A few fields of the manifest that never hold a secret, by label. */
  facts: Record<string, string>;
  status: ClusterStatus;
  paused: boolean;
  mayAct: boolean;
}

export const actionSchema = z.discriminatedUnion('action', [
  z.object({ action: z.enum(['reconcile', 'pause', 'resume']) }),
  z.object({ action: z.literal('rotate'), user: z.string().min(1), revoke: z.boolean().default(false) }),
  z.object({ action: z.literal('switchover'), candidate: z.string().min(1).optional() }),
]);
export type Action = z.input<typeof actionSchema>;

export const rotationsQuerySchema = z.object({
  /** A day in UTC. */
  day: z.iso.date().optional(),
  only: z.literal('overdue').optional(),
  ...page,
});
export type RotationsQuery = z.infer<typeof rotationsQuerySchema>;

export interface Rotation {
  cluster: ClusterRef;
  user: string;
  lastRotation?: string;
  due: number;
  overdue: boolean;
}

export interface RotationsAnswer {
  /** By day in UTC. */
  days: Record<string, { due: number; overdue: number }>;
  counts: { overdue: number; week: number; month: number; scheduled: number };
  total: number;
  items: Rotation[];
}

const entryId = z.string().regex(/^\d{1,15}-\d{1,15}$/, 'must be the id of a record');

export const historyQuerySchema = z.object({
  namespace: z.string().optional(),
  name: z.string().optional(),
  kind: clusterKindSchema.optional(),
  /** With it a page holds the first records after this id; without it, the last ones. */
  after: entryId.optional(),
  before: entryId.optional(),
  limit: page.limit,
});
export type HistoryQuery = z.infer<typeof historyQuerySchema>;

export const historyRecordSchema = z.object({
  id: z.string(),
  time: z.string(),
  type: z.string(),
  cluster: clusterRefSchema.optional(),
  summary: z.string(),
  actor: z.string().optional(),
  /** The manifest's fields or the configuration's keys that changed. */
  paths: z.array(z.string()).optional(),
  job: z
    .object({
      kind: jobKindSchema,
      /** The id of the record that led to the job, or a word such as `timer`. */
      cause: z.string(),
      state: reportSchema.shape.state,
      waitedMs: z.number(),
      durationMs: z.number(),
      effects: z.array(effectSchema),
      effectCount: z.number(),
    })
    .optional(),
});
export type HistoryRecord = z.infer<typeof historyRecordSchema>;

export const historyAnswerSchema = z.object({
  /** Oldest first. */
  records: z.array(historyRecordSchema),
  /** Further records lie in the direction of the page. */
  more: z.boolean(),
});
export type HistoryAnswer = z.infer<typeof historyAnswerSchema>;

export const replayAnswerSchema = z.object({
  position: z.string(),
  clusters: z.number(),
  /** The clusters on which the stored projection disagreed with the log, as `<namespace>/<name>`. */
  corrected: z.array(z.string()),
  durationMs: z.number(),
});
export type ReplayAnswer = z.infer<typeof replayAnswerSchema>;

export interface QueueDepth {
  waiting: number;
  active: number;
  delayed: number;
}

/** What one queue did during one point of a plot. */
export interface QueueActivity {
  /** The greatest. */
  depth: number;
  jobs: number;
  failures: number;
  /** Summed over the jobs. */
  waitedMs: number;
}

export const queuesQuerySchema = z.object({ minutes: z.coerce.number().int().min(1).max(60).default(15) });

export interface QueuesAnswer {
  pointSeconds: number;
  /** The start of each point, in seconds. */
  times: number[];
  queues: (QueueDepth & { name: string; oldestMs: number; workers: number; activity: QueueActivity[] })[];
  workers: { name: string; address: string; connectedSeconds: number; queues: string[] }[];
}
