import { describe, expect, test } from 'vitest';
import { describeProblem, parseCluster } from '../../../shared/contract/cluster.ts';
import { limits } from '../../../shared/contract/limits.ts';
import { manifestWith, readFixture } from '../../support/fixtures.ts';

function accepted(raw) {
  const parsed = parseCluster(raw);
  if (!parsed.ok) throw new Error(parsed.problems.map(describeProblem).join('\n'));
  return { spec: parsed.cluster.spec, warnings: parsed.warnings.map(describeProblem) };
}

function refusal(raw) {
  const parsed = parseCluster(raw);
  return parsed.ok ? [] : parsed.problems.map(describeProblem);
}

describe('files as people write them', () => {
  test('unquoted numbers and booleans become text', () => {
    const { spec, warnings } = accepted(readFixture('manifests/unquoted.yaml'));
    expect(warnings).toEqual([]);
    expect(spec).toMatchObject({
      teamId: '42',
      volume: { size: '1.5Gi' },
      postgresql: {
        version: '17',
        parameters: {
          max_connections: '120',
          random_page_cost: '1.1',
          log_min_duration_statement: '-1',
          archive_mode: 'off',
          jit: 'on',
        },
      },
      resources: { requests: { cpu: '0.25', memory: '200M' }, limits: { cpu: '1', memory: '1073741824' } },
      podAnnotations: { 'prometheus.io/scrape': 'true', 'prometheus.io/port': '9187' },
      env: [{ name: 'BACKUP_NUM_TO_RETAIN', value: '7' }],
      patroni: { initdb: { 'data-checksums': 'true' } },
      maintenanceWindows: ['01:00-06:00', 'Sat:00:00-04:00'],
    });
  });

  test('a blank field is absent, and a blank entry is empty', () => {
    const { spec } = accepted(readFixture('manifests/blanks.yaml'));
    expect(spec.users.reporter).toEqual([]);
    expect(spec.usersWithSecretRotation).toEqual([]);
    expect(spec.preparedDatabases).toEqual({ orders: {}, invoices: { schemas: { history: {} } } });
    expect(JSON.stringify(spec)).not.toContain('null');
  });

  test('an empty map differs from a blank one where it switches something on', () => {
    const empty = { preparedDatabases: {}, connectionPooler: {} };
    expect(accepted(manifestWith(empty)).spec).toMatchObject(empty);
    const { spec } = accepted(manifestWith({ preparedDatabases: null, connectionPooler: null }));
    expect([spec.preparedDatabases, spec.connectionPooler]).toEqual([undefined, undefined]);
  });

  test('retired names are read as the current ones, and sidecars keep every field', () => {
    const raw = readFixture('manifests/version-one.yaml');
    const { spec, warnings } = accepted(raw);
    expect(spec).toMatchObject({
      enableMasterLoadBalancer: false,
      enableReplicaLoadBalancer: true,
      podPriorityClassName: 'databases',
      initContainers: [{ name: 'wait', command: ['sleep', '3'] }],
    });
    const resources = { limits: { cpu: '1', 'ephemeral-storage': '1Gi' } };
    expect(spec.sidecars).toEqual([{ ...raw.spec.sidecars[0], args: ['--port', '9187'], resources }]);
    expect(warnings).toHaveLength(4);
  });

  test('the current name beats the retired one', () => {
    const { spec, warnings } = accepted(manifestWith({ useLoadBalancer: true, enableMasterLoadBalancer: false }));
    expect(spec.enableMasterLoadBalancer).toBe(false);
    expect(warnings).toEqual([expect.stringContaining('has no effect beside enableMasterLoadBalancer')]);
  });
});

describe('unknown fields', () => {
  test.for([
    [{ enableConectionPooler: true }, /^spec.enableConectionPooler: .* enableConnectionPooler$/],
    [{ docker_image: 'spilo' }, /^spec.docker_image: .* dockerImage$/],
    [{ instances: 2 }, /^spec.instances: .* numberOfInstances$/],
    [{ pg_hba: [] }, /^spec.pg_hba: .* belongs under patroni$/],
    [{ constructor: 1 }, /^spec.constructor: unknown field/],
    [{ preparedDatabases: { a: { defaultUser: true } } }, /^spec.preparedDatabases.a.defaultUser: .* defaultUsers$/],
    [
      { sidecars: [{ ports: [{ containerport: 1 }] }] },
      /^spec.sidecars\[0\].ports\[0\].containerport: .* containerPort$/,
    ],
    [{ volume: { size: '1Gi', iops: 3000 } }, /^spec.volume.iops: has no effect: .*AWS/],
  ])('%j is reported', ([spec, message]) => {
    expect(accepted(manifestWith(spec)).warnings).toEqual([expect.stringMatching(message)]);
  });

  test('a field that slipped out of the spec is named', () => {
    expect(accepted({ ...manifestWith(), users: { app: [] } }).warnings).toEqual([
      'users: unknown field, which has no effect; it belongs under spec',
    ]);
  });

  test('a refusal names the misspelling that caused it', () => {
    expect(refusal(manifestWith({ teamId: null, teamID: 'acid' }))).toEqual([
      'spec.teamId: is required',
      expect.stringMatching(/^spec.teamID: .* teamId$/),
    ]);
  });
});

test.for([
  [{ volume: { size: '10GB' } }, 'spec.volume.size: must be a Kubernetes quantity'],
  [{ numberOfInstances: -1 }, 'spec.numberOfInstances: must be at least 0'],
  [{ numberOfInstances: '2' }, 'spec.numberOfInstances: must be a number, without quotes'],
  [{ postgresql: { version: 17.2 } }, 'spec.postgresql.version: must be a major version alone'],
  [{ users: ['app'] }, 'spec.users: must be a map'],
  [{ users: { app: 'createdb' } }, 'spec.users.app: must be a list'],
  [{ databases: { 'a.b': null } }, 'spec.databases["a.b"]: needs a value'],
  [{ allowedSourceRanges: ['10.0.0.1'] }, 'add /32'],
  [{ maintenanceWindows: ['22:00-02:00'] }, 'spans midnight'],
  [{ logicalBackupSchedule: '0 3 * *' }, 'five fields'],
  [{ tls: { secretName: '$(NAME)-tls' } }, 'spec.tls.secretName: must name a Kubernetes object'],
  [{ standby: {} }, 'spec.standby: needs standby_host'],
  [{ standby: { s3_wal_path: 'a', gs_wal_path: 'b' } }, 'not both'],
  [{ clone: { cluster: 'a', timestamp: '2026-03-01T12:00:00' } }, 'with its offset'],
  [{ connectionPooler: { mode: 'statement' } }, 'must be one of: session, transaction'],
  [{ sidecars: [{ ports: [{ containerPort: '9187' }] }] }, 'containerPort: must be a number'],
  [{ users: JSON.parse('{"__proto__": []}') }, 'cannot be used as a name'],
])('%j is refused', ([spec, message]) => {
  expect(refusal(manifestWith(spec))).toEqual([expect.stringContaining(message)]);
});

test('a bad user does not invalidate the manifest', () => {
  const users = { ['x'.repeat(100)]: [], app: ['root'] };
  expect(accepted(manifestWith({ users })).spec.users).toEqual(users);
});

describe('ExternalPostgres', () => {
  const at = (host) => ({
    kind: 'ExternalPostgres',
    metadata: { name: 'shop' },
    spec: { server: { host, adminSecret: 'admin' } },
  });

  test.for(['db.example.com', '192.0.2.7', '2001:db8::7'])('%s is verified by default', (host) => {
    expect(accepted(at(host)).spec.server).toMatchObject({
      host,
      port: 5432,
      sslMode: 'verify-full',
      database: 'postgres',
    });
  });

  test.for(['/var/run/postgresql', 'db.example.com:5432', 'postgres://db'])('%s is no host', (host) => {
    expect(refusal(at(host))).toEqual([expect.stringContaining('spec.server.host: must be a host name')]);
  });
});

describe('limits', () => {
  const many = (count, value) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`n${index}`, value]));

  test.for([
    ['users', (count) => ({ users: many(count, []) })],
    ['databases', (count) => ({ databases: many(count - 1, 'app'), preparedDatabases: { more: {} } })],
    ['schemas', (count) => ({ preparedDatabases: { shop: { schemas: many(count, {}) } } })],
  ])('of %s', ([unit, specOf]) => {
    const limit = limits[unit];
    expect(refusal(manifestWith(specOf(limit)))).toEqual([]);
    expect(refusal(manifestWith(specOf(limit + 1)))).toEqual([
      expect.stringContaining(`has ${limit + 1} ${unit}, and the limit for one manifest is ${limit}`),
    ]);
  });

  test('of bytes', () => {
    const podAnnotations = { note: 'é'.repeat(limits.bytes / 2) };
    expect(refusal(manifestWith({ podAnnotations }))).toEqual([expect.stringMatching(/^spec: has \d+ bytes/)]);
  });

  // The API server allows 10,000 levels.
  test.for([100, 10_000])('of nesting, at %i levels', (levels) => {
    const nested = JSON.parse(`${'{"a":'.repeat(levels)}1${'}'.repeat(levels)}`);
    expect(refusal(manifestWith({ nodeAffinity: nested }))).toEqual([expect.stringContaining('levels deep')]);
  });

  test('of findings', () => {
    expect(accepted(manifestWith(many(5000, 1))).warnings).toHaveLength(limits.problems + 1);
  });
});
