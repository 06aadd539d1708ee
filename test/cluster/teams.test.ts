import { expect, test } from 'vitest';
import { resources } from '../../shared/kube/resources.ts';
import { eventually } from '../support/eventually.ts';
import { useTeamsApi } from '../support/teams-api.ts';
import { useBed } from './support/bed.ts';
import { patient } from './support/running-cluster.ts';

const api = useTeamsApi({ acid: ['ada', 'bo'], dba: ['di'] });
const bed = useBed({
  config: {
    infrastructure_roles_secret_name: 'shared-roles',
    enable_postgres_team_crd: 'true',
    enable_team_member_deprecation: 'true',
    postgres_superuser_teams: 'dba',
    repair_period: '2s',
  },
});

test('team members and infrastructure roles follow their sources', async () => {
  const putRoles = (data) => bed.putSecret('shared-roles', data, bed.operatorNamespace);
  await putRoles({ user1: 'probe', password1: 'first', inrole1: 'pg_monitor' });
  await bed.putSecret('postgresql-operator', api.secret, bed.operatorNamespace);
  await bed.configure({ enable_teams_api: 'true', teams_api_url: api.url });
  const db = await bed.cluster('db');
  await db.settled();

  const people = `SELECT rolname || CASE WHEN rolsuper THEN ' superuser' WHEN rolcanlogin THEN '' ELSE ' nologin' END AS role
    FROM pg_roles WHERE 'log_statement=all' = ANY (rolconfig) ORDER BY rolname`;
  const expectPeople = (...expected) =>
    eventually(async () => expect((await db.sql(people)).map(({ role }) => role)).toEqual(expected), patient);
  await expectPeople('ada', 'bo', 'di superuser');
  expect(
    await db.sql("SELECT pg_has_role('ada', 'zalandos', 'member') AND pg_has_role('ada', 'admin', 'member') AS ok"),
  ).toEqual([{ ok: true }]);

  const monitors = "SELECT pg_has_role('pg_monitor', 'member') AS ok";
  expect(await db.sql(monitors, { as: { username: 'probe', password: 'first' } })).toEqual([{ ok: true }]);
  await putRoles({ password1: 'second' });
  await db.eventualSql(monitors, { as: { username: 'probe', password: 'second' } });

  const team = {
    metadata: { namespace: bed.namespace, name: 'guests' },
    spec: { additionalMembers: { acid: ['eli'] } },
  };
  await bed.kube.create(resources.PostgresTeam, team);
  api.teams.acid = ['ada'];
  await expectPeople('ada', 'bo_deleted nologin', 'di superuser', 'eli');

  // An outage is not everyone leaving.
  api.teams.acid = 503;
  await db.condition('Ready', { status: 'False', message: expect.stringContaining('status 503') });
  await expectPeople('ada', 'bo_deleted nologin', 'di superuser', 'eli');

  api.teams.acid = ['ada', 'bo'];
  await expectPeople('ada', 'bo', 'di superuser', 'eli');
  await db.settled();
  expect(bed.logs()).not.toContain(api.token);
});
