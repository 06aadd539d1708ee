// Roles for people: the members of a cluster's team, and of the teams that it lets in.
import type { Config } from '../../contract/config/index.ts';
import type { TeamSpec } from '../../contract/team.ts';
import type { RoleDefinition } from './model.ts';

export interface Team {
  id: string;
  superuser: boolean;
}

/** What all PostgresTeam objects together list for one team. */
export function listedFor(team: string, field: keyof TeamSpec, specs: readonly TeamSpec[]): string[] {
  return specs.flatMap((spec) => (Object.hasOwn(spec[field], team) ? (spec[field][team] ?? []) : []));
}

function reachableFrom(team: string, field: keyof TeamSpec, specs: readonly TeamSpec[]): Set<string> {
  const reached = new Set(listedFor(team, field, specs));
  // A Set's iterator also visits what is added on the way, and a cycle adds nothing.
  for (const next of reached) {
    for (const further of listedFor(next, field, specs)) reached.add(further);
  }
  return reached;
}

/** The teams whose members get a role. The owning team comes last. */
export function teamsWithAccess(owner: string, config: Config, specs: readonly TeamSpec[]): Team[] {
  const named = config.enable_postgres_team_crd_superusers;
  // A cycle that leads back to the owner must not promote it; only naming it directly does.
  const promoted = [...reachableFrom(owner, 'additionalSuperuserTeams', specs)].filter(
    (id) => id !== owner || listedFor(owner, 'additionalSuperuserTeams', specs).includes(owner),
  );
  const superusers = new Set([...(named ? promoted : []), ...config.postgres_superuser_teams]);
  const ordinary = [...reachableFrom(owner, 'additionalTeams', specs)].filter((id) => id !== owner);

  const others = [...ordinary, owner].filter((id) => !superusers.has(id));
  return [
    ...[...superusers].map((id) => ({ id, superuser: true })),
    ...others.map((id) => ({ id, superuser: id === owner && config.enable_team_superuser })),
  ].filter(({ id }) => id !== '');
}

export function memberRole(name: string, { superuser }: Team, config: Config): RoleDefinition {
  const groups = superuser ? [config.pam_role_name] : [config.pam_role_name, config.team_admin_role];
  return {
    name,
    origin: 'team',
    flags: superuser ? ['superuser'] : [],
    memberOf: groups.filter((group) => group !== ''),
    settings: config.team_api_role_configuration,
  };
}
