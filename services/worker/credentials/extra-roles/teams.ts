import pLimit from 'p-limit';
import { describeProblem } from '../../../../shared/contract/problem.ts';
import { parseTeam, type TeamSpec } from '../../../../shared/contract/team.ts';
import type { ExtraRoles } from '../../../../shared/domain/roles/model.ts';
import { listedFor, memberRole, type Team, teamsWithAccess } from '../../../../shared/domain/roles/teams.ts';
import { unless } from '../../../../shared/kube/errors.ts';
import { resources } from '../../../../shared/kube/resources.ts';
import { messageOf } from '../../../../shared/runtime/retry.ts';
import type { JobContext } from '../../job.ts';
import { fetchMembers, readTeamsToken } from './teams-api.ts';

const parallelRequests = 8;

/** All members or none: with one team missing, a person in two teams could get the wrong one's rights. */
export async function readTeamRoles(context: JobContext, owner: string): Promise<Partial<ExtraRoles>> {
  const { config } = context;
  const limit = pLimit(parallelRequests);
  try {
    const [{ specs, warnings }, token] = await Promise.all([
      readPostgresTeams(context),
      config.enable_teams_api ? readTeamsToken(context) : undefined,
    ]);
    const rolesOf = async (team: Team) => {
      const fetched = token ? await fetchMembers(config.teams_api_url, token, team.id) : [];
      const members = [...listedFor(team.id, 'additionalMembers', specs), ...fetched];
      return members.map((name) => memberRole(name, team, config));
    };
    const roles = await Promise.all(teamsWithAccess(owner, config, specs).map((team) => limit(rolesOf, team)));
    return { definitions: roles.flat(), warnings };
  } catch (error) {
    limit.clearQueue();
    return { unavailable: [{ origin: 'team', message: `team members stay as they are: ${messageOf(error)}` }] };
  }
}

async function readPostgresTeams({ kube, config, watchedNamespaces }: JobContext) {
  const specs: TeamSpec[] = [];
  const warnings: string[] = [];
  if (!config.enable_postgres_team_crd) return { specs, warnings };

  // 404: the CRD is not installed, so there are none.
  const lists = watchedNamespaces.map((namespace) => unless([404], kube.list(resources.PostgresTeam, { namespace })));
  for (const object of (await Promise.all(lists)).flatMap((list) => list ?? [])) {
    const parsed = parseTeam(object);
    const { namespace, name } = object.metadata;
    const [finding] = parsed.ok ? parsed.warnings : parsed.problems;
    const effect = parsed.ok ? '' : ' is ignored';
    if (finding) warnings.push(`PostgresTeam ${namespace}/${name}${effect}: ${describeProblem(finding)}`);
    if (parsed.ok) specs.push(parsed.value.spec);
  }
  return { specs, warnings };
}
