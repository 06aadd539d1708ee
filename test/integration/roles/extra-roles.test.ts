import { pino } from 'pino';
import { describe, expect, test } from 'vitest';
import { withAccess } from '../../../services/worker/credentials/access.ts';
import { readExtraRoles } from '../../../services/worker/credentials/extra-roles/index.ts';
import { withSettled } from '../../../services/worker/credentials/settle.ts';
import { applyRemovals } from '../../../services/worker/jobs/user-init/removals.ts';
import { parseCluster } from '../../../shared/contract/cluster.ts';
import { defaultConfig } from '../../../shared/contract/config/index.ts';
import { desiredRoles } from '../../../shared/domain/roles/desired.ts';
import { Children } from '../../../shared/kube/children.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { manifestWith } from '../../support/fixtures.ts';
import { useHerd } from '../../support/herd.ts';
import { useTeamsApi } from '../../support/teams-api.ts';
import { roleOf } from '../credentials/support.ts';

const herd = useHerd({ postgres: true, config: { infrastructure_roles_secret_name: 'shared-roles' } });

describe('infrastructure roles', () => {
  const putRoles = (data) => herd.putSecret('shared-roles', data, herd.operatorNamespace);

  test('each cluster gets a copy of the Secret, which follows edits', async () => {
    const shop = await herd.postgresql('shop', { users: { app: [] } });
    await shop.condition('Ready', { status: 'False', message: expect.stringContaining('no such Secret') });
    await shop.credential('app');

    await putRoles({ user1: 'probe', password1: 'first-password', loader: 'loader-password' });
    await shop.ready();
    expect(await shop.credential('probe')).toMatchObject({ username: 'probe', password: 'first-password' });

    await putRoles({ password1: 'second-password' });
    await expect.poll(async () => (await shop.credential('probe')).password).toBe('second-password');

    const metadata = { namespace: herd.operatorNamespace, name: 'shared-roles' };
    await herd.kube.create(resources.ConfigMap, { metadata, data: { loader: 'user_flags: [createdb]' } });
    expect((await shop.credential('loader')).password).toBe('loader-password');
    expect(herd.logs()).not.toMatch(/(first|second|loader)-password/);
  });

  test("a server that a manifest's author chose gets none", async () => {
    await putRoles({ user1: 'probe', password1: 'first-password' });
    const outside = await herd.external('outside', { users: { app: [] } });
    await outside.ready();
    expect(await outside.secret('probe')).toBeUndefined();
    expect(await herd.postgres.sql("SELECT FROM pg_roles WHERE rolname = 'probe'")).toEqual([]);
  });
});

describe('team members', () => {
  const api = useTeamsApi({ shop: ['ada', 'bo'], billing: ['cy'], dba: ['bo', 'di'], broken: 500, odd: 'ada' });

  async function read(teamId, config = {}, token = api.secret) {
    await herd.putSecret('postgresql-operator', token, herd.operatorNamespace);
    const context = {
      cluster: parseCluster(manifestWith({ teamId })).cluster,
      config: { ...defaultConfig, enable_teams_api: true, teams_api_url: api.url, ...config },
      kube: herd.kube,
      operatorNamespace: herd.operatorNamespace,
      watchedNamespaces: herd.watchedNamespaces,
    };
    return readExtraRoles(context, { teams: true });
  }

  test('come from the API and from PostgresTeam objects', async () => {
    const spec = { additionalTeams: { shop: ['billing', 'gone'] }, additionalMembers: { billing: ['eli'] } };
    await herd.kube.create(resources.PostgresTeam, { metadata: { namespace: herd.namespace, name: 'friends' }, spec });

    const { definitions, unavailable } = await read('shop', {
      enable_postgres_team_crd: true,
      postgres_superuser_teams: ['dba'],
    });
    const member = { flags: [], memberOf: ['zalandos', 'admin'], settings: { log_statement: 'all' }, origin: 'team' };
    expect(unavailable).toEqual([]);
    expect(Object.fromEntries(definitions.map(({ name, ...role }) => [name, role]))).toEqual({
      ada: member,
      bo: member,
      cy: member,
      eli: member,
      di: { ...member, flags: ['superuser'], memberOf: ['zalandos'] },
    });
  });

  // A `postgresql` needs pods, so here its team's roles are applied to the test's own server.
  test('who leave are renamed and locked out, and come back as the same role', async () => {
    await herd.postgres.sql('CREATE ROLE zalandos; CREATE ROLE admin');
    const manifest = await herd.external('people', {}, { annotations: { 'acid.zalan.do/controller': 'this-test' } });
    const { cluster } = parseCluster(await manifest.get());
    const config = { ...defaultConfig, external_allowed_hosts: ['127.0.0.1'], enable_team_member_deprecation: true };
    const perform = (_effects, action) => action();
    const children = new Children(herd.kube, cluster, perform);
    const context = {
      cluster,
      config,
      kube: herd.kube,
      children,
      perform,
      now: new Date(),
      log: pino({ enabled: false }),
    };

    async function converge(answer) {
      api.teams.people = answer;
      const desired = desiredRoles(cluster, config, await read('people'));
      await withAccess(context, desired, (server) =>
        server.withSession(server.database, (session) =>
          withSettled(context, session, { desired }, (settled) => applyRemovals(settled, server, desired)),
        ),
      );
    }

    const name = 'o\'"neil';
    await converge([name]);
    const member = await roleOf(herd, name);
    expect(member).toMatchObject({
      rolcanlogin: true,
      rolpassword: null,
      rolconfig: ['log_statement=all'],
      memberOf: ['admin', 'zalandos'],
    });

    await converge(503);
    expect(await roleOf(herd, name)).toEqual(member);

    await converge([]);
    await converge([]);
    expect(await roleOf(herd, `${name}_deleted`)).toMatchObject({ oid: member.oid, rolcanlogin: false });

    await converge([name]);
    expect(await roleOf(herd, name)).toEqual(member);
  });

  test("a team's id stays one segment of the path", async () => {
    expect((await read('x/../shop?')).definitions).toEqual([]);
    expect(api.paths.at(-1)).toBe('/api/teams/x%2F..%2Fshop%3F');
  });

  test.for([
    ['broken', {}, 'status 500'],
    ['odd', {}, '"member" lists'],
    ['shop', { 'read-only-token-secret': 'swordfish' }, 'status 401'],
    ['shop', { 'read-only-token-secret': 'sword\nfish' }, 'a token in read-only-token-secret'],
  ])('stay as they are if team %s cannot be read with %j', async ([team, token, cause]) => {
    const { definitions, unavailable } = await read(team, {}, { ...api.secret, ...token });
    expect(definitions).toEqual([]);
    expect(unavailable).toEqual([{ origin: 'team', message: expect.stringContaining(cause) }]);
    expect(unavailable[0].message).not.toContain('sword');
  });
});
