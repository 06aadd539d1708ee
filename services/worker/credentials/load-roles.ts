import { desiredRoles } from '../../../shared/domain/roles/desired.ts';
import type { DesiredRoles } from '../../../shared/domain/roles/model.ts';
import type { JobContext } from '../job.ts';

/** The roles that the cluster should have, from all sources. */
export async function loadRoles({ cluster, config }: JobContext): Promise<DesiredRoles> {
  return desiredRoles(cluster, config);
}
