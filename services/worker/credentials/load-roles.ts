import { desiredRoles } from '../../../shared/domain/roles/desired.ts';
import type { DesiredRoles } from '../../../shared/domain/roles/model.ts';
import type { JobContext } from '../job.ts';
import { readExtraRoles } from './extra-roles/index.ts';

/** The roles that the cluster should have, from all sources. A job that deals only in Secrets needs no `teams`. */
export async function loadRoles(context: JobContext, { teams = true } = {}): Promise<DesiredRoles> {
  return desiredRoles(context.cluster, context.config, await readExtraRoles(context, { teams }));
}
