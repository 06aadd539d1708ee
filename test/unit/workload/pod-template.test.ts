import { describe, expect, test } from 'vitest';
import { quantityValue } from '../../../shared/contract/quantity.ts';
import { instanceCount } from '../../../shared/domain/workload/statefulset.ts';
import { build, clusterWith, configWith } from './fixtures.ts';

const postgres = (...args) => build(...args).template.spec.containers[0];

function envLike(pattern, ...args) {
  const matching = postgres(...args).env.filter(({ name }) => pattern.test(name));
  return Object.fromEntries(matching.map(({ name, value, valueFrom }) => [name, value ?? valueFrom.secretKeyRef.name]));
}

describe("Spilo's environment", () => {
  const timestamp = '2026-03-01T12:00:00+00:00';
  const restore = {
    CLONE_SCOPE: 'old',
    CLONE_METHOD: 'CLONE_WITH_WALE',
    CLONE_TARGET_TIME: timestamp,
    CLONE_WAL_BUCKET_SCOPE_PREFIX: '',
  };

  test('archives under the UID of the manifest', () => {
    expect(
      envLike(/WAL_|LOG_|GOOGLE/, {}, { wal_gs_bucket: 'wal', log_s3_bucket: 'logs', gcp_credentials: '/key.json' }),
    ).toEqual({
      WAL_GS_BUCKET: 'wal',
      WAL_BUCKET_SCOPE_SUFFIX: '/uid-1',
      WAL_BUCKET_SCOPE_PREFIX: '',
      GOOGLE_APPLICATION_CREDENTIALS: '/key.json',
      LOG_S3_BUCKET: 'logs',
      LOG_BUCKET_SCOPE_SUFFIX: '/uid-1',
      LOG_BUCKET_SCOPE_PREFIX: '',
    });
  });

  test.each([
    [{ uid: 'u' }, { wal_s3_bucket: 'b' }, { CLONE_WAL_S3_BUCKET: 'b', CLONE_WAL_BUCKET_SCOPE_SUFFIX: '/u' }],
    [{}, { wal_az_storage_account: 'a' }, { CLONE_AZURE_STORAGE_ACCOUNT: 'a', CLONE_WAL_BUCKET_SCOPE_SUFFIX: '' }],
    [
      { s3_wal_path: 's3://b/p', s3_endpoint: 'https://s3', s3_force_path_style: false },
      { wal_s3_bucket: 'unused' },
      {
        CLONE_WALE_S3_PREFIX: 's3://b/p',
        CLONE_AWS_ENDPOINT: 'https://s3',
        CLONE_WALE_S3_ENDPOINT: 'https://s3',
        CLONE_AWS_S3_FORCE_PATH_STYLE: '0',
      },
    ],
  ])('restores the archive %j under %j', (clone, config, expected) => {
    expect(envLike(/^CLONE_/, { clone: { cluster: 'old', timestamp, ...clone } }, config)).toEqual({
      ...restore,
      ...expected,
    });
  });

  test('follows an archive with a web identity', () => {
    expect(envLike(/^STANDBY_/, { standby: { s3_wal_path: 's3://b/p' } }, { irsa_role_arn: 'arn' })).toEqual({
      STANDBY_WALE_S3_PREFIX: 's3://b/p',
      STANDBY_METHOD: 'STANDBY_WITH_WALE',
      STANDBY_WAL_BUCKET_SCOPE_PREFIX: '',
      STANDBY_AWS_ROLE_ARN: 'arn',
      STANDBY_AWS_WEB_IDENTITY_TOKEN_FILE: '/var/run/secrets/eks.amazonaws.com/serviceaccount/token',
    });
  });

  test("lets the manifest override shared variables and buckets, but not the cluster's identity", () => {
    const variables = (from, ...names) => names.map((name) => ({ name, value: from }));
    const spec = { env: variables('manifest', 'scope', 'A') };
    const facts = { sharedEnv: variables('shared', 'A', 'WAL_S3_BUCKET') };
    expect(envLike(/^(scope|a|wal_s3_bucket)$/i, spec, { wal_s3_bucket: 'config' }, facts)).toEqual({
      SCOPE: 'db',
      A: 'manifest',
      WAL_S3_BUCKET: 'shared',
    });
  });

  test.each([
    [{ kubernetes_use_configmaps: false }, {}],
    [{}, { kubernetes_use_configmaps: false }],
    [{}, { etcd_host: 'etcd:2379' }],
    [{ etcd_host: 'etcd:2379' }, {}],
  ])('keeps the store of %j under %j', (before, after) => {
    const store = /^(DCS_|ETCD_|KUBERNETES_USE)/;
    expect(envLike(store, {}, after, { existing: build({}, before).template })).toEqual(envLike(store, {}, before));
    expect(envLike(store, {}, after)).not.toEqual(envLike(store, {}, before));
  });
});

describe('resources', () => {
  test.each([
    [
      { requests: { cpu: '0' } },
      { default_cpu_request: '1', default_memory_limit: '1Gi' },
      { requests: { cpu: '1' }, limits: { memory: '1Gi' } },
    ],
    [{ requests: { cpu: '2' }, limits: { cpu: '500m' } }, {}, { requests: { cpu: '2' }, limits: { cpu: '2' } }],
    [{ limits: { memory: '200M' } }, { min_memory_limit: '200Mi' }, { requests: {}, limits: { memory: '200Mi' } }],
    [
      { limits: { memory: '2Gi' } },
      { set_memory_request_to_limit: true, max_memory_request: '1Gi' },
      { requests: { memory: '1Gi' }, limits: { memory: '2Gi' } },
    ],
    [
      { limits: { cpu: '1m' } },
      { min_cpu_limit: '1', ignore_resources_limits_annotation_key: 'free' },
      { requests: {}, limits: { cpu: '1m' } },
    ],
  ])('%j under %j', (resources, config, expected) => {
    expect(postgres({ resources }, config, {}, { annotations: { free: 'true' } }).resources).toEqual(expected);
  });

  test.each([
    ['1.5Gi', '1536Mi'],
    ['0.1', '100m'],
    ['2e3', '2k'],
    ['1E', '1000P'],
  ])('%s is %s', (a, b) => {
    expect(quantityValue(a)).toBe(quantityValue(b));
  });
});

test.each([
  [{ numberOfInstances: 0 }, { min_instances: 2 }, 2],
  [{ numberOfInstances: 9 }, { max_instances: 3 }, 3],
  [{ numberOfInstances: 9 }, { max_instances: 3, ignore_instance_limits_annotation_key: 'free' }, 9],
  [{ numberOfInstances: 1, standby: { standby_host: 'a' } }, { min_instances: 2 }, 1],
])('%j under %j has %i pods', (spec, config, expected) => {
  expect(instanceCount(clusterWith(spec, { annotations: { free: 'true' } }), configWith(config))).toBe(expected);
});

test("a manifest's sidecar replaces the configuration's of that name", () => {
  const config = {
    sidecars: [{ name: 'agent', image: 'global' }],
    sidecar_docker_images: { agent: 'old', logs: 'logs:1' },
  };
  const { containers } = build({ sidecars: [{ name: 'agent', image: 'own' }, { image: 'nameless' }] }, config).template
    .spec;
  expect(containers.slice(1).map(({ name, image }) => `${name}=${image}`)).toEqual([
    'agent=own',
    'sidecar-1=nameless',
    'logs=logs:1',
  ]);
});

test('what would break the pod is left out and reported', () => {
  const { template, warnings } = build({
    podLabels: { 'spilo-role': 'master', fine: 'yes' },
    additionalVolumes: [{ name: 'cover', mountPath: '/home/postgres/pgdata', volumeSource: { emptyDir: {} } }],
  });
  expect(template.metadata.labels).toEqual({ application: 'spilo', 'cluster-name': 'db', team: 'acid', fine: 'yes' });
  expect(template.spec.volumes.map(({ name }) => name)).toEqual(['dshm']);
  expect(warnings).toEqual([expect.stringContaining('volume cover'), expect.stringContaining('podLabels.spilo-role')]);
});

test('privilege escalation is off unless it is configured, needed, or already there', () => {
  const allowed = (...args) => postgres(...args).securityContext.allowPrivilegeEscalation;
  const on = { spilo_allow_privilege_escalation: true };
  const existing = build({}, on).template;
  expect([
    allowed(),
    allowed({ podSecurity: 'restricted' }, on),
    allowed({}, { spilo_allow_privilege_escalation: false }, { existing }),
  ]).toEqual([false, false, false]);
  expect([allowed({}, on), allowed({ spiloRunAsUser: 101 }), allowed({}, {}, { existing })]).toEqual([
    true,
    true,
    true,
  ]);
});
