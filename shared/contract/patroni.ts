import { z } from 'zod';

// The answers of Patroni's REST API, as far as pgherd reads them: https://patroni.readthedocs.io/en/latest/rest_api.html

export const patroniPort = 8008;

/** `GET /patroni`: what one member says about itself, fresh from its PostgreSQL. */
export const memberReportSchema = z.object({
  state: z.string(),
  /** `primary` (`master` before Patroni 4), `standby_leader`, `replica`, or a passing role such as `demoted`. */
  role: z.string(),
  server_version: z.number().optional(),
  postmaster_start_time: z.string().optional(),
  xlog: z.object({ location: z.number().nullish(), replayed_location: z.number().nullish() }).optional(),
  /** Since Patroni 3.0.4. */
  replication_state: z.string().optional(),
  replication: z.array(z.object({ application_name: z.string(), state: z.string() })).optional(),
  pending_restart: z.boolean().optional(),
  /** Since Patroni 3.3. */
  pending_restart_reason: z.record(z.string(), z.object({ old_value: z.unknown(), new_value: z.unknown() })).optional(),
});
export type MemberReport = z.infer<typeof memberReportSchema>;

/** `GET /cluster`: what the store says. The role `leader` or `standby_leader` marks the holder of the leader lock. */
export const topologySchema = z.object({
  members: z.array(z.object({ name: z.string(), role: z.string() })),
  pause: z.boolean().optional(),
});
export type Topology = z.infer<typeof topologySchema>;

/** `GET /config`: the settings that all members share. Anyone may add keys. */
export const dynamicConfigSchema = z.record(z.string(), z.unknown());
export type DynamicConfig = z.infer<typeof dynamicConfigSchema>;
