import { z } from 'zod';

const userStatusSchema = z.object({
  name: z.string(),
  secret: z.string().optional(),
  /** The published login, where it is not the role itself. */
  login: z.string().optional(),
  lastRotation: z.string().optional(),
  nextRotation: z.string().optional(),
  /** The latest request for a rotation that has ended. `value` is that of the annotation. */
  request: z
    .object({ value: z.string(), state: z.enum(['done', 'refused']), message: z.string().optional() })
    .optional(),
  /** The newest replaced logins that still work or still have connections. One without `validUntil` ends only on request. */
  oldLogins: z
    .array(z.object({ name: z.string(), validUntil: z.string().optional(), connections: z.number().int() }))
    .optional(),
});
export type UserStatus = z.infer<typeof userStatusSchema>;

const memberStatusSchema = z.object({
  name: z.string(),
  role: z.string(),
  state: z.string(),
  node: z.string().optional(),
  lagBytes: z.number().optional(),
});
export type MemberStatus = z.infer<typeof memberStatusSchema>;

export const switchoverStatusSchema = z.object({
  /** The value of the annotation that asked for it. */
  request: z.string(),
  state: z.enum(['pending', 'done', 'refused']),
  message: z.string(),
});

const backupStatusSchema = z.object({
  lastSuccess: z.string().optional(),
  lastFailure: z.string().optional(),
});

/** What jobs add to a manifest's status beside their conditions. Each key has exactly one job that reports it. */
export const statusDetailsSchema = z.object({
  users: z.array(userStatusSchema).optional(),
  primary: z.string().optional(),
  members: z.array(memberStatusSchema).optional(),
  /** Since when pods have run without a leader. */
  noLeaderSince: z.string().optional(),
  switchover: switchoverStatusSchema.optional(),
  backup: backupStatusSchema.optional(),
});
export type StatusDetails = z.infer<typeof statusDetailsSchema>;
