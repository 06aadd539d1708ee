import { expect, test } from 'vitest';
import { sentinelOptions } from '../../../shared/runtime/redis.ts';
import { readSettings, watchedNamespaces } from '../../../shared/runtime/settings.ts';

const own = { OPERATOR_NAMESPACE: 'own' };

test.each([
  [undefined, undefined, ['own']],
  [undefined, 'a, b,a', ['a', 'b']],
  ['', '*', [undefined]],
  ['a', '*', ['a']],
])('WATCHED_NAMESPACE %j with watched_namespace %j', (variable, configured, expected) => {
  expect(watchedNamespaces(readSettings({ ...own, WATCHED_NAMESPACE: variable }), configured)).toEqual(expected);
});

test('an OperatorConfiguration beats a ConfigMap, and either may name its namespace', () => {
  expect(readSettings({ ...own, CONFIG_MAP_NAME: 'map' }).configSource).toEqual({
    kind: 'ConfigMap',
    namespace: 'own',
    name: 'map',
  });
  const both = { ...own, CONFIG_MAP_NAME: 'map', POSTGRES_OPERATOR_CONFIGURATION_OBJECT: 'other/object' };
  expect(readSettings(both).configSource).toEqual({
    kind: 'OperatorConfiguration',
    namespace: 'other',
    name: 'object',
  });
});

test.each([{ PGHERD_HTTP_PORT: 'eighty' }, { PGHERD_QUEUES: 'workload,user_init' }])(
  'a bad variable is named: %j',
  (env) => {
    expect(() => readSettings(env)).toThrow(Object.keys(env)[0]);
  },
);

test('a Sentinel URL names its sentinels, master, password and database', () => {
  expect(sentinelOptions('redis+sentinel://:p%40ss@one,[::1]:26380/main/2')).toMatchObject({
    sentinels: [
      { host: 'one', port: 26379 },
      { host: '::1', port: 26380 },
    ],
    name: 'main',
    password: 'p@ss',
    db: 2,
  });
  expect(sentinelOptions('redis://one')).toBeUndefined();
});
