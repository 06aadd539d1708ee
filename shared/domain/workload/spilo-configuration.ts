import type { ManagedCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import { splitParameters } from './parameters.ts';
import { wantedSettings } from './settings.ts';

const initdbSwitches = ['data-checksums', 'debug', 'no-locale', 'noclean', 'nosync', 'sync-only'];

/** The value of `SPILO_CONFIGURATION`, which Spilo lays over its own Patroni configuration. */
export function spiloConfiguration(cluster: ManagedCluster, config: Config, version: string): string {
  const { postgresql, patroni } = cluster.spec;
  const { numbers, switches, slots, parameters } = wantedSettings(cluster, config);
  return JSON.stringify({
    postgresql: {
      bin_dir: config.enable_pgversion_env_var ? undefined : `/usr/lib/postgresql/${version}/bin`,
      parameters: unlessEmpty(splitParameters(postgresql.parameters).local),
      pg_hba: unlessEmpty(patroni?.pg_hba),
    },
    bootstrap: {
      initdb: initdbOptions(patroni?.initdb),
      dcs: {
        ...numbers,
        synchronous_mode: switches.synchronous_mode || undefined,
        synchronous_mode_strict: switches.synchronous_mode_strict || undefined,
        postgresql: unlessEmpty(parameters) && { parameters },
        slots: unlessEmpty(slots),
        failsafe_mode: switches.failsafe_mode,
      },
    },
  });
}

function initdbOptions(given: Record<string, string> = {}) {
  const sorted = Object.entries(given).sort(([a], [b]) => (a < b ? -1 : 1));
  const options = { 'auth-host': 'scram-sha-256', 'auth-local': 'trust', ...Object.fromEntries(sorted) };
  return Object.entries(options).map(([name, value]) =>
    value === 'true' && initdbSwitches.includes(name) ? name : { [name]: value },
  );
}

function unlessEmpty<T extends object>(value: T | undefined): T | undefined {
  return Object.keys(value ?? {}).length > 0 ? value : undefined;
}
