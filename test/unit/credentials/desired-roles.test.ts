import { describe, expect, test } from 'vitest';
import { describeProblem, parseCluster } from '../../../shared/contract/cluster.ts';
import { defaultConfig } from '../../../shared/contract/config/index.ts';
import { nextRotationOf } from '../../../shared/domain/credentials/schedule.ts';
import { desiredRoles } from '../../../shared/domain/roles/desired.ts';

const day = 86_400_000;

function judge(spec, config = {}, extra?) {
  const base = { teamId: 'acid', numberOfInstances: 1, volume: { size: '1Gi' }, postgresql: { version: '17' } };
  const { cluster } = parseCluster({ kind: 'postgresql', metadata: { name: 'my-db' }, spec: { ...base, ...spec } });
  const desired = desiredRoles(cluster, { ...defaultConfig, ...config }, extra);
  return {
    ...desired,
    role: (name) => desired.roles.find((role) => role.name === name),
    problems: desired.problems.map(describeProblem),
    warnings: desired.warnings.map(describeProblem),
  };
}

test('prepared databases give the roles, memberships and search paths that Zalando gives', () => {
  const schemas = { sales: { defaultUsers: true }, log: { defaultRoles: false } };
  const { role, roles } = judge(
    { preparedDatabases: { shop: { schemas } } },
    { additional_owner_roles: ['cron_admin'] },
  );
  expect(roles.filter(({ origin }) => origin === 'prepared')).toHaveLength(9);
  expect(role('shop_owner')).toMatchObject({
    admin: 'admin',
    memberOf: ['cron_admin'],
    attributes: { login: false },
    settings: { search_path: '"$user", "sales", "log"' },
    credential: undefined,
  });
  expect(role('shop_sales_owner_user')).toMatchObject({ admin: 'shop_owner', isOwner: true });
  expect(role('shop_sales_writer')).toMatchObject({ admin: 'shop_sales_owner', memberOf: ['shop_sales_reader'] });
  expect(judge({ preparedDatabases: {} }).role('my_db_data_reader')).toBeDefined();
});

test('system, prepared and protected names win over the manifest, with a warning', () => {
  const users = { postgres: [], admin: [], pooler: ['superuser'], shop_owner: [] };
  const { role, problems, warnings } = judge({ users, enableConnectionPooler: true, preparedDatabases: { shop: {} } });
  expect([problems.length, warnings.length]).toEqual([0, 4]);
  expect([role('admin'), role('pooler').attributes]).toEqual([undefined, { login: true }]);
});

test.each([
  [{ users: { bad: ['login', 'NOLOGIN'] } }, 'contradict'],
  [{ userOptions: { bad: { settings: { 'a;b': 'x' } } } }, 'is not the name of a setting'],
  [{ userOptions: { bad: { memberOf: ['a\0b'] } } }, 'control character'],
  [{ userOptions: { bad: { rotation: { interval: '30' } } } }, 'must be a duration'],
  [{ userOptions: { bad: { rotation: { interval: '5s' } } } }, 'from 1m'],
  [{ userOptions: { bad: { secret: { name: 'Not/Valid' } } } }, 'cannot name its Secret'],
  [{ userOptions: { bad: { secret: { keys: { password: 'x' } } } } }, 'fills in itself'],
  [{ userOptions: { bad: { secret: { keys: { dsn: '{pasword}' } } } } }, '{pasword} is none of'],
  [{ userOptions: { bad: { secret: { annotations: { 'pgherd.io/owner': 'x' } } } } }, 'reserved'],
  [{ userOptions: { bad: { existingSecret: { name: 's' }, rotation: { interval: '1d' } } } }, 'cannot go with'],
  [
    { userOptions: { bad: { secret: { name: 'postgres.my-db.credentials.postgresql.acid.zalan.do' } } } },
    'would share',
  ],
])('%j holds back its user alone', (spec, message) => {
  const { held, problems, role } = judge({ ...spec, users: { good: [], bad: [], ...spec.users } });
  expect([[...held], problems]).toEqual([['bad'], [expect.stringContaining(message)]]);
  expect(role('good')).toBeDefined();
});

test('names that objects have by inheritance are ordinary users', () => {
  const { problems, role } = judge({ users: { constructor: [], toString: [] }, userOptions: {} });
  expect(problems).toEqual([]);
  expect(role('toString').credential.secret.name).toBe('tostring.my-db.credentials.postgresql.acid.zalan.do');
});

describe('rotation', () => {
  const global = { enable_password_rotation: true };
  const listed = { usersWithSecretRotation: ['app'] };
  const own = (rotation) => ({ userOptions: { app: { rotation } } });

  test.each([
    ['nothing', {}, {}, ['inPlace', undefined, 180]],
    ['the global switch', {}, global, ['dated', 90, 180]],
    ['the global switch, for an owner', { databases: { shop: 'app' } }, global, ['inPlace', undefined, 180]],
    ['a short retention', listed, { password_rotation_user_retention: 1 }, ['dated', 90, 180]],
    ['both lists', { ...listed, usersWithInPlaceSecretRotation: ['app'] }, {}, ['inPlace', 90, 180]],
    [
      'ignoring',
      { ...own({ interval: '1d' }), usersIgnoringSecretRotation: ['app'] },
      global,
      ['inPlace', undefined, 180],
    ],
    ['an interval', own({ interval: '100d' }), {}, ['dated', 100, 200]],
    ['an overlap alone', own({ overlap: '1d' }), {}, ['dated', undefined, 1]],
    ['defaults', { ...own({ overlap: '2d' }), userDefaults: { rotation: { interval: '7d' } } }, {}, ['dated', 7, 2]],
  ])('under %s', (_name, spec, config, [mode, interval, overlap]) => {
    const { rotation } = judge({ users: { app: [] }, ...spec }, config).role('app').credential;
    expect(rotation).toEqual({ mode, intervalMs: interval && interval * day, overlapMs: overlap * day });
  });

  test('a system role keeps its name, and only a list or its own options rotate it', () => {
    const { role } = judge(
      { usersWithSecretRotation: ['postgres'], userDefaults: { rotation: { interval: '1d' } } },
      global,
    );
    expect(role('postgres').credential.rotation).toMatchObject({ mode: 'inPlace', intervalMs: 90 * day });
    expect(role('standby').credential.rotation.intervalMs).toBeUndefined();
  });

  test('a name without room for a date is refused where asked for, and passed over by the global switch', () => {
    const name = 'n'.repeat(58);
    expect(judge({ users: { [name]: [] }, usersWithSecretRotation: [name] }).problems[0]).toContain('at most 57 bytes');
    expect(judge({ users: { [name]: [] } }, global)).toMatchObject({ problems: [], warnings: [expect.any(String)] });
  });

  test.each([
    [{}, '2030-01-31T00:00:00Z'],
    [{ nextRotation: 'soon' }, '2030-01-31T00:00:00Z'],
    [{ nextRotation: '2030-01-10T01:00:00+01:00' }, '2030-01-10T01:00:00+01:00'],
    [{ nextRotation: '2030-03-01T00:00:00Z' }, '2030-01-31T00:00:00Z'],
    [{ nextRotation: '2030-03-01T00:00:00Z', rotatedAt: '2029-12-22T00:00:00Z' }, '2030-01-21T00:00:00Z'],
  ])('with an interval of 30 days, %j gives the date %s', (published, expected) => {
    const user = judge({ users: { app: [] }, ...own({ interval: '30d' }) }).role('app');
    expect(nextRotationOf(user, published, new Date('2030-01-01T00:00:00Z'))).toBe(expected);
  });
});
