import type { ManagedCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import type { DynamicConfig } from '../../contract/patroni.ts';
import { digest, isRecord } from '../digest.ts';
import { type Ledger, ledgerKey, readLedger, type SwitchoverRecord } from './ledger.ts';
import { spiloDefaults, splitParameters } from './parameters.ts';
import { planStandby, type StandbyFacts } from './standby.ts';

type Values = Record<string, unknown>;

export interface SettingsFacts extends StandbyFacts {
  live: DynamicConfig;
  switchover: SwitchoverRecord | undefined;
  now: Date;
}

export interface SettingsPlan {
  /** For `PATCH /config`. Undefined if all is as wanted. */
  patch: DynamicConfig | undefined;
  /** The names of what the patch changes. */
  changed: string[];
  promotes: boolean;
  ledger: Ledger;
  warnings: string[];
}

/** Time for a member's loop to act on what it has read. */
const spreadMarginMs = 2000;

/** What the manifest says about Patroni's shared configuration. Patroni takes zero for none of the numbers. */
export function wantedSettings({ spec }: ManagedCluster, config: Config) {
  const { ttl, loop_wait, retry_timeout, maximum_lag_on_failover, synchronous_node_count } = spec.patroni ?? {};
  const numbers = { ttl, loop_wait, retry_timeout, maximum_lag_on_failover, synchronous_node_count };
  return {
    numbers: Object.fromEntries(Object.entries(numbers).filter(([, value]) => value)),
    switches: {
      synchronous_mode: spec.patroni?.synchronous_mode ?? false,
      synchronous_mode_strict: spec.patroni?.synchronous_mode_strict ?? false,
      failsafe_mode: spec.patroni?.failsafe_mode ?? config.enable_patroni_failsafe_mode,
    },
    slots: spec.patroni?.slots ?? {},
    parameters: splitParameters(spec.postgresql.parameters).shared,
  };
}

export function planSettings(cluster: ManagedCluster, config: Config, facts: SettingsFacts): SettingsPlan {
  const { live, now } = facts;
  const before = readLedger(live);
  const wanted = wantedSettings(cluster, config);
  const postgresql = section(live.postgresql);
  const implied = cluster.spec.streams?.length ? { wal_level: 'logical' } : {};
  const ourParameters = { ...wanted.parameters, ...implied };
  const parameters = replaced(postgresql.parameters, before?.parameters, ourParameters, spiloDefaults.parameters);
  const flipped = Object.entries(wanted.switches).filter(([name, on]) => on !== Boolean(live[name]));
  const standby = planStandby(cluster, live.standby_cluster, before?.standby, facts);

  const target: Values = {
    ...replaced(live, before?.settings, wanted.numbers, spiloDefaults.settings),
    ...Object.fromEntries(flipped),
    slots: replaced(live.slots, before?.slots, wanted.slots),
    standby_cluster: standby.section,
    postgresql: { ...postgresql, parameters },
  };
  const changes = patchBetween(live, target);

  const parametersDigest = digest(
    Object.fromEntries(Object.entries(parameters).map(([name, value]) => [name, String(value)])),
  );
  const loopMs = 1000 * (Number(live.loop_wait) || spiloDefaults.settings.loop_wait);
  const spreadBy = new Date(now.getTime() + loopMs + spreadMarginMs).toISOString();
  const ledger: Ledger = {
    settings: Object.keys(wanted.numbers),
    // The level outlasts the streams: Patroni keeps a slot that is being read, and then PostgreSQL cannot start on less.
    parameters: Object.keys(wanted.parameters)
      .filter((name) => !Object.hasOwn(implied, name))
      .sort(),
    slots: Object.keys(wanted.slots).sort(),
    standby: standby.declared,
    digest: parametersDigest,
    spreadBy: !changes && before?.digest === parametersDigest ? before.spreadBy : spreadBy,
    switchover: facts.switchover,
  };
  return {
    patch: patchBetween(live, { ...target, [ledgerKey]: ledger }),
    changed: namesIn(changes),
    promotes: changes?.standby_cluster === null,
    ledger,
    warnings: standby.warnings,
  };
}

function section(value: unknown): Values {
  return isRecord(value) ? value : {};
}

/** `live` with our earlier keys back at their defaults, and our present ones set. Keys that others set stay. */
function replaced(live: unknown, earlier: string[] = [], ours: Values, defaults: Values = {}): Values {
  const kept = Object.entries(section(live)).filter(([key]) => !earlier.includes(key));
  const restored = Object.entries(defaults).filter(([key]) => earlier.includes(key));
  return { ...Object.fromEntries([...kept, ...restored]), ...ours };
}

/** Patroni's kind of merge patch, in which a number equals its text. */
function patchBetween(from: Values, to: Values): Values | undefined {
  const patch: Values = {};
  for (const key of Object.keys({ ...from, ...to })) {
    const [old, next] = [from[key] ?? undefined, to[key] ?? undefined];
    const change = isRecord(next) ? patchBetween(section(old), next) : changeOf(old, next);
    if (change !== undefined) patch[key] = change;
  }
  return Object.keys(patch).length > 0 ? patch : undefined;
}

function changeOf(old: unknown, next: unknown): unknown {
  if (next === undefined) return old === undefined ? undefined : null;
  return old !== undefined && String(old) === String(next) ? undefined : next;
}

function namesIn({ postgresql, slots, ...others }: Values = {}): string[] {
  const slotNames = Object.keys(section(slots)).map((name) => `slot ${name}`);
  return [...Object.keys(others), ...slotNames, ...Object.keys(section(section(postgresql).parameters))];
}
