import { text } from '../../values.ts';
import { flag, integer, list, map } from '../values.ts';

export const users = {
  super_username: text.default('postgres').describe('Name of the superuser.'),
  replication_username: text.default('standby').describe('Name of the replication user.'),
  additional_owner_roles: list.default([]).describe('Roles that every database owner becomes a member of.'),
  enable_password_rotation: flag.default(false).describe('Rotate all users that own no database.'),
  password_rotation_interval: integer(1).default(90).describe('Days between rotations.'),
  password_rotation_user_retention: integer(0)
    .default(180)
    .describe('Days that a dated login is kept: at least twice the interval.'),
};

export const teamsApi = {
  enable_teams_api: flag.default(false).describe("Give a role to each member of a cluster's team."),
  teams_api_url: text.default('https://teams.example.com/api/').describe('Address of the Teams API.'),
  team_api_role_configuration: map.default({ log_statement: 'all' }).describe("Settings of members' roles."),
  team_admin_role: text.default('admin').describe('Role that team members belong to.'),
  enable_admin_role_for_users: flag.default(true).describe('That role administers the users of the manifest.'),
  enable_team_superuser: flag.default(false).describe('Members of the owning team are superusers.'),
  postgres_superuser_teams: list.default([]).describe('Teams whose members are superusers in every cluster.'),
  enable_postgres_team_crd: flag.default(false).describe('Heed PostgresTeam objects.'),
  enable_postgres_team_crd_superusers: flag.default(false).describe('Heed their `additionalSuperuserTeams` too.'),
  enable_team_member_deprecation: flag
    .default(false)
    .describe('Rename the role of a member who leaves, and end its login.'),
  role_deletion_suffix: text.default('_deleted').describe('What that adds to the name.'),
  pam_role_name: text.default('zalandos').describe('Role whose members log in through PAM.'),
  pam_configuration: text
    .default('https://info.example.com/oauth2/tokeninfo?access_token= uid realm=/employees')
    .describe("Arguments of Spilo's OAuth2 PAM module."),
  protected_role_names: list.default(['admin', 'cron_admin']).describe('Roles that no manifest or team may define.'),
};
