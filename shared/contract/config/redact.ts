import type { V1Container } from '@kubernetes/client-node';
import type { Config, ConfigKey } from './schema.ts';

const hidden = '(hidden)';

const secretKeys = [
  'logical_backup_azure_storage_account_key',
  'logical_backup_s3_access_key_id',
  'logical_backup_s3_secret_access_key',
  'scalyr_api_key',
] as const satisfies ConfigKey[];

/** Addresses, which may carry a user and password. */
const addressKeys = [
  'etcd_host',
  'logical_backup_s3_endpoint',
  'scalyr_server_url',
  'teams_api_url',
  'pam_configuration',
] as const satisfies ConfigKey[];

/** A copy that is safe to log or serve. */
export function redactConfig(config: Config): Config {
  const redacted = { ...config, sidecars: config.sidecars.map(redactContainer) };
  if (config.liveness_probe?.exec) redacted.liveness_probe = { ...config.liveness_probe, exec: { command: [hidden] } };
  for (const key of secretKeys) {
    if (config[key]) redacted[key] = hidden;
  }
  for (const key of addressKeys) {
    const address = config[key];
    if (address) redacted[key] = address.replace(/(^|\/\/)[^/\s]*@/, `$1${hidden}@`);
  }
  return redacted;
}

/** Passwords turn up in the variables, arguments, probes and hooks of sidecars, so only what identifies one is kept. */
function redactContainer({ name, image, ports, resources, env }: V1Container): V1Container {
  const variables = env?.map((variable) => (variable.value ? { ...variable, value: hidden } : variable));
  return { name, image, ports, resources, env: variables };
}
