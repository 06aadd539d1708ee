import { expect, test } from 'vitest';
import { defaultConfig, parseConfig, redactConfig } from '../../../shared/contract/config/index.ts';
import { describeProblem } from '../../../shared/contract/problem.ts';
import { readFixture } from '../../support/fixtures.ts';

function accepted(raw) {
  const parsed = parseConfig(raw);
  if (!parsed.ok) throw new Error(parsed.problems.map(describeProblem).join('\n'));
  return { config: parsed.config, warnings: parsed.warnings.map(describeProblem) };
}

test.for(['config-map', 'operator-configuration'])('the %s gives typed values', (name) => {
  const { config, warnings } = accepted(readFixture(`configuration/${name}.yaml`));
  expect(config).toEqual({
    ...defaultConfig,
    enable_master_load_balancer: false,
    node_readiness_label_merge: name === 'config-map' ? 'OR' : 'none',
    enable_pod_antiaffinity: true,
    max_instances: 5,
    default_cpu_limit: '1',
    target_major_version: '17',
    major_version_upgrade_mode: 'off',
    pod_terminate_grace_period: 90_000,
    inherited_labels: ['application', 'environment'],
    custom_pod_annotations: { docs: 'https://example.com/db', role: 'arn:aws:iam::1:role/db' },
    persistent_volume_claim_retention_policy: { when_deleted: 'retain', when_scaled: 'delete' },
    pod_environment_configmap: { namespace: 'platform', name: 'pod-env' },
    oauth_token_secret_name: { name: 'teams-token' },
    infrastructure_roles_secrets: [
      { secretname: { namespace: 'platform', name: 'monitoring' }, userkey: 'user', passwordkey: 'password' },
    ],
    sidecars: [{ name: 'metrics', image: 'example.com/metrics:2' }],
  });
  expect(warnings).toEqual([expect.stringMatching(/enable_(ebs_gp3_migration|crd_validation): has no effect: /)]);
});

test('the defaults keep data and expose nothing', () => {
  expect(defaultConfig).toMatchObject({
    enable_finalizers: true,
    enable_teams_api: false,
    persistent_volume_claim_retention_policy: { when_deleted: 'retain', when_scaled: 'retain' },
  });
  expect(accepted({ data: {} }).config.enable_master_load_balancer).toBeUndefined();
  expect(accepted({ configuration: {} }).config.enable_master_load_balancer).toBe(false);
});

test("an OperatorConfiguration has the defaults of Zalando's CRD for the groups that it names", () => {
  const named = { users: {}, teams_api: {} };
  expect(accepted({ configuration: named }).config).toMatchObject({
    password_rotation_user_retention: 120,
    enable_postgres_team_crd: true,
  });
  expect(accepted({ configuration: {} }).config).toMatchObject({
    password_rotation_user_retention: 180,
    enable_postgres_team_crd: false,
  });
});

test('an empty string in a ConfigMap cancels a default, unless the key cannot do without a value', () => {
  const cleared = {
    team_admin_role: '',
    protected_role_names: [],
    enable_shm_volume: false,
    spilo_allow_privilege_escalation: false,
  };
  const data = Object.fromEntries([...Object.keys(cleared), 'super_username'].map((key) => [key, '']));
  expect(accepted({ data }).config).toMatchObject({ ...cleared, super_username: 'postgres' });
});

test('commas within quotes stay in a map value', () => {
  const data = { team_api_role_configuration: "search_path:'data, public',log_statement:all" };
  expect(accepted({ data }).config.team_api_role_configuration).toEqual({
    search_path: "'data, public'",
    log_statement: 'all',
  });
});

test.for([
  [{ data: { enable_finalisers: 'false' } }, /^data.enable_finalisers: unknown key.* enable_finalizers$/],
  [{ configuration: { kubernets: {} } }, /^configuration.kubernets: unknown key.* kubernetes$/],
  [{ configuration: { enable_password_rotation: true } }, /has no effect here; it belongs under users$/],
  [{ configuration: { debug: { docker_image: 'x' } } }, /belongs at the top level$/],
  [{ data: { ready_wait_timeout: '30s' } }, /^data.ready_wait_timeout: has no effect: /],
  [{ data: { teams_api_url: defaultConfig.teams_api_url } }, /until enable_teams_api/],
])('%j changes nothing and is reported', ([raw, message]) => {
  const { config, warnings } = accepted(raw);
  expect({ ...config, enable_master_load_balancer: undefined, node_readiness_label_merge: 'OR' }).toEqual(
    defaultConfig,
  );
  expect(warnings).toEqual([expect.stringMatching(message)]);
});

test.for([
  [{ data: { enable_sidecars: 'maybe' } }, 'data.enable_sidecars: must be true or false'],
  [{ data: { resync_period: '30' } }, 'data.resync_period: must be a duration with a unit'],
  [{ data: { password_rotation_interval: '90d' } }, 'data.password_rotation_interval: must be a'],
  [{ data: { cluster_labels: 'application=spilo' } }, 'key:value,key:value'],
  [{ data: { secret_name_template: '{cluster}' } }, 'must contain {username}'],
  [{ data: { downscaler_annotations: 'a(' } }, 'must be a regular expression'],
  [{ data: { sidecars: '- [' } }, 'data.sidecars: must hold valid YAML'],
  [{ data: { min_instances: '3', max_instances: '2' } }, 'data.min_instances: must not be above'],
  [{ data: { connection_pooler_user: 'postgres' } }, 'must differ from super_username'],
  [{ configuration: { users: true } }, 'configuration.users: must be a map'],
  [
    { configuration: { kubernetes: { storage_resize_mode: 'gp3' } } },
    'configuration.kubernetes.storage_resize_mode: must be one of',
  ],
])('%j is refused', ([raw, message]) => {
  expect(parseConfig(raw).problems.map(describeProblem)).toEqual([expect.stringContaining(message)]);
});

test('an unquoted off is the mode off', () => {
  const configuration = {
    major_version_upgrade: { major_version_upgrade_mode: false },
    kubernetes: { storage_resize_mode: false },
  };
  expect(accepted({ configuration }).config).toMatchObject({
    major_version_upgrade_mode: 'off',
    storage_resize_mode: 'off',
  });
});

test('a redacted configuration holds no secret', () => {
  const secret = 'swordfish';
  const data = {
    logical_backup_s3_secret_access_key: secret,
    logical_backup_azure_storage_account_key: secret,
    scalyr_api_key: secret,
    teams_api_url: `https://user:${secret}@teams.example.com/`,
    sidecars: JSON.stringify([{ name: 'a', args: [secret], env: [{ name: 'PASSWORD', value: secret }] }]),
    liveness_probe: JSON.stringify({ exec: { command: ['psql', `password=${secret}`] } }),
  };
  const { config } = accepted({ data });
  expect(JSON.stringify(redactConfig(config))).not.toContain(secret);
  expect(config.scalyr_api_key).toBe(secret);
});
