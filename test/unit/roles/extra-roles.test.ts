import { describe, expect, test } from 'vitest';
import { defaultConfig, parseConfig } from '../../../shared/contract/config/index.ts';
import { teamSpecSchema } from '../../../shared/contract/team.ts';
import { infrastructureRoles, roleSources } from '../../../shared/domain/roles/infrastructure.ts';
import { teamsWithAccess } from '../../../shared/domain/roles/teams.ts';
import { encodeData } from '../../../shared/domain/secret-data.ts';

describe('infrastructure roles', () => {
  const sourcesOf = (data) => roleSources(parseConfig({ data }).config, 'operator');
  const [numbered] = sourcesOf({ infrastructure_roles_secret_name: 'shared' });
  const rolesIn = (source, values, described?) => infrastructureRoles(source, { data: encodeData(values) }, described);

  test('numbered keys count up to the first gap', () => {
    const values = {
      user1: 'backup\n',
      password1: 'a',
      inrole1: 'readers',
      user2: 'probe',
      password2: 'b',
      user4: 'late',
      password4: 'c',
    };
    expect(numbered.key).toEqual({ namespace: 'operator', name: 'shared' });
    expect(rolesIn(numbered, values).definitions).toMatchObject([
      { name: 'backup', memberOf: ['readers'], secret: { password: 'a' } },
      { name: 'probe', memberOf: [], secret: { password: 'b' } },
    ]);
  });

  test('a source may name its keys and give defaults', () => {
    const [source] = sourcesOf({
      infrastructure_roles_secrets:
        'secretname:probe,passwordkey:pw,defaultuservalue:probe,defaultrolevalue:pg_monitor',
    });
    expect(source.key).toEqual({ namespace: 'default', name: 'probe' });
    expect(rolesIn(source, { pw: 'a' }).definitions).toMatchObject([
      { name: 'probe', memberOf: ['pg_monitor'], secret: { password: 'a' } },
    ]);
  });

  test('the ConfigMap describes further roles', () => {
    const described = { loader: 'inrole: [writers]\nuser_flags: [createdb]\ndb_parameters: {statement_timeout: 0}' };
    expect(rolesIn(numbered, { loader: 'a' }, described).definitions).toMatchObject([
      { name: 'loader', memberOf: ['writers'], flags: ['createdb'], settings: { statement_timeout: '0' } },
    ]);
  });

  test('an incomplete or broken role is reported without its password, and harms no other', () => {
    const values = { user1: '', password1: 'swordfish', user2: 'fine', password2: 'b', typo: 'swordfish' };
    const { definitions, warnings, unavailable } = rolesIn(numbered, values, { lonely: '', typo: 'in_role: [a]' });
    expect(definitions.map(({ name }) => name)).toEqual(['fine']);
    expect(warnings).toEqual([expect.stringMatching(/no name .*user1/), expect.stringMatching(/no password .*lonely/)]);
    expect(unavailable).toEqual([
      { origin: 'infrastructure', message: expect.stringMatching(/"typo".*in_role.*inrole$/) },
    ]);
    expect(JSON.stringify([warnings, unavailable])).not.toContain('swordfish');
  });
});

describe('teams with access', () => {
  const specs = [
    { additionalTeams: { shop: ['billing'] }, additionalSuperuserTeams: { shop: ['dba'], billing: ['auditors'] } },
    { additionalTeams: { billing: ['support', 'shop'] }, additionalSuperuserTeams: { dba: ['oncall', 'shop'] } },
  ].map((spec) => teamSpecSchema.parse(spec));

  test.for([
    [{}, 'billing support shop'],
    [{ enable_postgres_team_crd_superusers: true }, 'DBA ONCALL billing support shop'],
    [{ enable_team_superuser: true }, 'billing support SHOP'],
    [{ postgres_superuser_teams: ['shop', 'support'] }, 'SHOP SUPPORT billing'],
  ])('under %j they are %s, with superusers in capitals', ([config, expected]) => {
    const teams = teamsWithAccess('shop', { ...defaultConfig, ...config }, specs);
    expect(teams.map(({ id, superuser }) => (superuser ? id.toUpperCase() : id)).join(' ')).toBe(expected);
  });
});
