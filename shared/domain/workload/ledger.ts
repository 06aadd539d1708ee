import { z } from 'zod';
import type { DynamicConfig } from '../../contract/patroni.ts';
import { switchoverStatusSchema } from '../../contract/status-details.ts';

const switchoverSchema = switchoverStatusSchema.extend({
  /** Who led, and when, at the time that the request was first seen. */
  from: z.string(),
  since: z.string(),
});
export type SwitchoverRecord = z.infer<typeof switchoverSchema>;

const ledgerSchema = z.object({
  /** What the manifest has set, and is therefore taken out again when the manifest drops it. */
  settings: z.array(z.string()),
  parameters: z.array(z.string()),
  slots: z.array(z.string()),
  /** The manifest has described this cluster as a standby. */
  standby: z.boolean(),
  /** A digest of all parameters, and the time by which every member has read the latest change. */
  digest: z.string(),
  spreadBy: z.string(),
  switchover: switchoverSchema.optional(),
});

/**
 * pgherd's notes, under a key of Patroni's shared configuration that Patroni ignores. There they change in the same
 * write as the settings that they describe, and last as long as the data.
 */
export type Ledger = z.infer<typeof ledgerSchema>;

export const ledgerKey = 'pgherd';

export function readLedger(config: DynamicConfig | undefined): Ledger | undefined {
  return ledgerSchema.safeParse(config?.[ledgerKey]).data;
}
