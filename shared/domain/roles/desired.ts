import { type Cluster, describeProblem, type Problem } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import { roleDefinitions } from './definitions.ts';
import { problemWith, roleJudge } from './judge.ts';
import { type DesiredRole, type DesiredRoles, type ExtraRoles, origins, type RoleDefinition } from './model.ts';
import { roleWarnings } from './warnings.ts';

const rank = ({ origin }: RoleDefinition) => origins.indexOf(origin);

/** One definition per name, in order of precedence. */
function chooseDefinitions(all: RoleDefinition[], config: Config) {
  const chosen = new Map<string, RoleDefinition>();
  const warnings: Problem[] = [];
  for (const definition of all.toSorted((a, b) => rank(a) - rank(b))) {
    const winner = chosen.get(definition.name);
    const byPeople = rank(definition) >= origins.indexOf('team');
    if (winner) warnings.push(problemWith(definition, `is ignored, because the ${winner.origin} role has that name`));
    else if (byPeople && config.protected_role_names.includes(definition.name))
      warnings.push(problemWith(definition, 'is ignored, because protected_role_names lists it'));
    else chosen.set(definition.name, definition);
  }
  return { definitions: [...chosen.values()], warnings };
}

interface Judged {
  definition: RoleDefinition;
  role: DesiredRole;
  problems: Problem[];
}

/** A Secret holds one credential. A role of higher precedence keeps it; equals are both refused. */
function refuseSharedSecrets(judged: Judged[]): void {
  const claims = new Map<string, Judged>();
  for (const claimant of judged) {
    const credential = claimant.role.credential;
    if (!credential || claimant.problems.length > 0) continue;
    const { secret, source, copyTo } = credential;
    for (const namespace of [secret.namespace, ...copyTo]) {
      const key = `${namespace}/${secret.name}`;
      const first = claims.get(key) ?? claimant;
      claims.set(key, first);
      const bothOnlyRead = source.type === 'existing' && first.role.credential?.source.type === 'existing';
      if (first === claimant || bothOnlyRead) continue;
      const refuse = (loser: Judged, other: Judged) => {
        const message = `would share the Secret ${secret.name} with ${JSON.stringify(other.role.name)}`;
        loser.problems.push(problemWith(loser.definition, `${message}; set secret.name in userOptions`));
      };
      refuse(claimant, first);
      if (rank(first.definition) === rank(claimant.definition)) refuse(first, claimant);
    }
  }
}

/** The roles that a cluster should have. A role with a problem is held back, and takes no other with it. */
export function desiredRoles(cluster: Cluster, config: Config, extra?: ExtraRoles): DesiredRoles {
  const all = [...roleDefinitions(cluster, config), ...(extra?.definitions ?? [])];
  const { definitions, warnings } = chooseDefinitions(all, config);
  const judge = roleJudge(cluster, config);
  const judged = definitions.map((definition) => ({ definition, ...judge(definition) }));
  refuseSharedSecrets(judged);

  const unavailable = extra?.unavailable ?? [];
  const problems = [
    ...judged.flatMap((one) => one.problems),
    ...unavailable.map(({ message }) => ({ path: [], message })),
  ];
  const everyRole = judged.map(({ role }) => role);
  return {
    roles: judged.filter((one) => one.problems.length === 0).map(({ role }) => role),
    held: new Set(judged.filter((one) => one.problems.length > 0).map(({ role }) => role.name)),
    heldOrigins: new Set(unavailable.map(({ origin }) => origin)),
    // A mistake in `userDefaults` is found once for each user.
    problems: [...new Map(problems.map((problem) => [describeProblem(problem), problem])).values()],
    warnings: [
      ...warnings,
      ...roleWarnings(cluster, config, everyRole),
      ...(extra?.warnings ?? []).map((message) => ({ path: [], message })),
    ],
  };
}
