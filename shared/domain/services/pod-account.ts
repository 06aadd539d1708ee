import type { Config } from '../../contract/config/index.ts';
import { childMarkers } from '../../contract/markers.ts';
import type { Desired, Live, RoleBinding, ServiceAccount } from '../../contract/objects.ts';
import { ownedFields, takeOverFields } from '../field-ownership.ts';

const irsaKey = 'eks.amazonaws.com/role-arn';
/** `imagePullSecrets` is one atomic field, so which of its items are ours has to be noted. */
const pullSecretsKey = 'pgherd.io/image-pull-secrets';

/** Undefined where an account that someone else made lacks nothing that we would set. */
export function podAccount(
  namespace: string,
  config: Config,
  live: Live<ServiceAccount> | undefined,
): Desired<ServiceAccount> | undefined {
  const definition = config.pod_service_account_definition;
  if (live && !definition && !config.irsa_role_arn && !live.metadata.labels?.[childMarkers.cluster]) return undefined;

  const ours = (definition?.imagePullSecrets ?? []).map(({ name }) => name);
  const oursBefore = live?.metadata.annotations?.[pullSecretsKey]?.split(',') ?? [];
  const staying = (live?.imagePullSecrets ?? [])
    .map(({ name = '' }) => name)
    .filter((name) => ours.includes(name) || !oursBefore.includes(name));
  // Leaving out a list that we own would delete the others' items with it.
  const ownsList =
    live !== undefined && ('f:imagePullSecrets' in ownedFields(live) || takeOverFields(live) !== undefined);
  const pullSecrets = ours.length > 0 || ownsList ? [...new Set([...staying, ...ours])] : [];
  return {
    ...definition,
    metadata: {
      name: config.pod_service_account_name,
      namespace,
      labels: definition?.metadata?.labels,
      annotations: {
        ...definition?.metadata?.annotations,
        ...(config.irsa_role_arn && { [irsaKey]: config.irsa_role_arn }),
        ...(ours.length > 0 && { [pullSecretsKey]: ours.join(',') }),
      },
    },
    imagePullSecrets: pullSecrets.map((name) => ({ name })),
  };
}

export function podBindingName(config: Config): string {
  return config.pod_service_account_role_binding_definition?.metadata?.name ?? config.pod_service_account_name;
}

/** Undefined where someone else made the binding: rights that an administrator gave are not ours to change. */
export function podBinding(
  namespace: string,
  config: Config,
  live: Live<RoleBinding> | undefined,
): Desired<RoleBinding> | undefined {
  if (live && !live.metadata.labels?.[childMarkers.cluster]) return undefined;
  const name = config.pod_service_account_name;
  const { metadata, roleRef, subjects } = config.pod_service_account_role_binding_definition ?? {
    roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name },
    subjects: [{ kind: 'ServiceAccount', name }],
  };
  return { metadata: { ...metadata, name: podBindingName(config), namespace }, roleRef, subjects };
}

/** A binding's role cannot be changed, only replaced with the binding. */
export function bindsOtherRole(desired: RoleBinding, live: RoleBinding): boolean {
  return desired.roleRef.kind !== live.roleRef.kind || desired.roleRef.name !== live.roleRef.name;
}
