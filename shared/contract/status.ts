import { z } from 'zod';
import { statusDetailsSchema } from './status-details.ts';

export const conditionSchema = z.object({
  type: z.string(),
  status: z.enum(['True', 'False', 'Unknown']),
  reason: z.string(),
  message: z.string(),
  observedGeneration: z.number().int(),
  lastTransitionTime: z.string(),
});
export type Condition = z.infer<typeof conditionSchema>;

export const clusterStatusSchema = z.object({
  /** Zalando's one-word summary. */
  PostgresClusterStatus: z.string().optional(),
  /** Our CRD defaults it to -1 and Zalando's prunes it, so its absence shows whose CRD is installed. */
  observedGeneration: z.number().int().optional(),
  conditions: z.array(conditionSchema).optional(),
  /** What deserves a look but holds nothing up. */
  warnings: z.array(z.string()).optional(),
  ...statusDetailsSchema.shape,
});
export type ClusterStatus = z.infer<typeof clusterStatusSchema>;
