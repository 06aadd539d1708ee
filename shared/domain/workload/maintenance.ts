import type { ManagedCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import { parseMaintenanceWindow } from '../../contract/maintenance-window.ts';

const minuteMs = 60_000;
const dayMs = 24 * 60 * minuteMs;

/** When the cluster's next maintenance window opens. Undefined if one is open now, or it has none. */
export function nextWindow({ spec }: ManagedCluster, config: Config, now: Date): Date | undefined {
  if (!config.enable_maintenance_windows) return undefined;
  const written = spec.maintenanceWindows?.length ? spec.maintenanceWindows : config.maintenance_windows;
  const windows = written.flatMap((text) => parseMaintenanceWindow(text) ?? []);
  const today = now.getTime() - (now.getTime() % dayMs);
  const midnights = Array.from({ length: 8 }, (_, days) => today + days * dayMs);

  const openings = windows.flatMap(({ weekday, start, end }) =>
    midnights
      .filter((midnight) => weekday === undefined || weekday === new Date(midnight).getUTCDay())
      // A window includes its last minute.
      .filter((midnight) => midnight + (end + 1) * minuteMs > now.getTime())
      .map((midnight) => midnight + start * minuteMs),
  );
  const first = Math.min(...openings);
  return openings.length > 0 && first > now.getTime() ? new Date(first) : undefined;
}
