import { mergeExtraRoles } from '../../../../shared/domain/roles/extra.ts';
import type { ExtraRoles } from '../../../../shared/domain/roles/model.ts';
import { whyNoSql } from '../../../../shared/domain/sql-access.ts';
import type { JobContext } from '../../job.ts';
import { readInfrastructureRoles } from './infrastructure.ts';
import { readTeamRoles } from './teams.ts';

/**
 * An ExternalPostgres gets none: whoever writes one chooses the server, and must not be sent the passwords that open
 * every cluster.
 */
export async function readExtraRoles(context: JobContext, { teams }: { teams: boolean }): Promise<ExtraRoles> {
  const { cluster, config } = context;
  if (cluster.kind !== 'postgresql') return mergeExtraRoles([]);

  // Members have no Secret, so without SQL there is nothing to do for them.
  const withTeams = teams && !whyNoSql(cluster, config);
  const parts = [readInfrastructureRoles(context), withTeams ? readTeamRoles(context, cluster.spec.teamId) : {}];
  return mergeExtraRoles(await Promise.all(parts));
}
