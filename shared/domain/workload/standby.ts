import type { ManagedCluster } from '../../contract/cluster.ts';
import type { DynamicConfig } from '../../contract/patroni.ts';
import { isRecord } from '../digest.ts';
import { type PodTemplate, postgresOf } from './names.ts';

export interface StandbyFacts {
  /** The wanted pod template makes a standby, through the manifest's `standby` or through plain variables. */
  wantsStandby: boolean;
  /** A running pod was made as a standby. */
  startedAsStandby: boolean;
}

/** Spilo's command, which finds the archive in the directory that it makes of the `STANDBY_` variables. */
const restoreCommand = 'envdir "/run/etc/wal-e.d/env-standby" /scripts/restore_command.sh "%f" "%p"';

export function makesStandby(template: PodTemplate): boolean {
  const source = /^STANDBY_(HOST|WAL[EG]_\w+_PREFIX|WAL_\w+_BUCKET)$/;
  return (
    postgresOf(template)?.env?.some(({ name, value, valueFrom }) => source.test(name) && (value || valueFrom)) ?? false
  );
}

/** Patroni heeds the section only if it names a source. */
export function runsAsStandby(settings: DynamicConfig | undefined): boolean {
  const source = settings?.standby_cluster;
  return isRecord(source) && Boolean(source.host || source.port || source.restore_command);
}

/**
 * Patroni's `standby_cluster` section. Taking it out promotes, which is done only to a standby that a manifest made.
 * It is never put in: that would turn a primary into a copy of another server.
 */
export function planStandby(
  { spec }: ManagedCluster,
  live: unknown,
  wasDeclared: boolean | undefined,
  facts: StandbyFacts,
) {
  const declared = spec.standby !== undefined;
  if (!isRecord(live)) {
    const warnings = spec.standby ? ['spec.standby has no effect, because this cluster is already a primary'] : [];
    return { section: live, declared: false, warnings };
  }
  if (!facts.wantsStandby) {
    // Before pgherd has made any notes, only the pods tell what an earlier manifest said.
    const promote = wasDeclared ?? facts.startedAsStandby;
    const warnings = promote ? [] : ['Patroni runs this cluster as a standby, which the manifest does not ask for'];
    return { section: promote ? undefined : live, declared, warnings };
  }
  if (!spec.standby) return { section: live, declared, warnings: [] };

  const { standby_host, standby_port, standby_primary_slot_name, s3_wal_path, gs_wal_path } = spec.standby;
  const section = {
    ...live,
    host: standby_host || undefined,
    port: standby_port || undefined,
    primary_slot_name: standby_primary_slot_name || undefined,
    restore_command: s3_wal_path || gs_wal_path ? (live.restore_command ?? restoreCommand) : live.restore_command,
  };
  return { section, declared, warnings: [] };
}
