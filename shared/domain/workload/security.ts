import type { ManagedCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import type { Container, PodSpec } from './names.ts';

/** The account `postgres` in Spilo's image. */
const spiloAccount = { runAsUser: 101, runAsGroup: 103, fsGroup: 103 };

/** The accounts that the manifest or the configuration name for database and backup pods. */
export function podSecurity({ spec }: ManagedCluster, config: Config) {
  return {
    runAsUser: spec.spiloRunAsUser ?? config.spilo_runasuser,
    runAsGroup: spec.spiloRunAsGroup ?? config.spilo_runasgroup,
    fsGroup: spec.spiloFSGroup ?? config.spilo_fsgroup,
  };
}

/** For the database container. Where the configuration is silent, an `existing` one keeps what it has. */
export function containerSecurity(cluster: ManagedCluster, config: Config, existing?: Container) {
  // Spilo's cron, which takes the base backups, must become root unless the pod starts as root.
  const needed = config.spilo_privileged || Boolean(podSecurity(cluster, config).runAsUser);
  const had = existing?.securityContext?.allowPrivilegeEscalation === true;
  return {
    allowPrivilegeEscalation: config.spilo_allow_privilege_escalation ?? (needed || had),
    privileged: config.spilo_privileged,
    readOnlyRootFilesystem: false,
    capabilities: { add: config.additional_pod_capabilities.map((name) => name.toUpperCase()) },
  };
}

/**
 * With `podSecurity: restricted`, makes any of the cluster's pods pass that Pod Security level:
 * https://kubernetes.io/docs/concepts/security/pod-security-standards/#restricted
 */
export function withSecurityPreset(cluster: ManagedCluster, pod: PodSpec): PodSpec {
  if (cluster.spec.podSecurity !== 'restricted') return pod;
  const given = pod.securityContext;
  return {
    ...pod,
    securityContext: {
      ...given,
      runAsUser: given?.runAsUser ?? spiloAccount.runAsUser,
      runAsGroup: given?.runAsGroup ?? spiloAccount.runAsGroup,
      fsGroup: given?.fsGroup ?? spiloAccount.fsGroup,
      runAsNonRoot: true,
      seccompProfile: { type: 'RuntimeDefault' },
    },
    containers: pod.containers.map(restricted),
    initContainers: pod.initContainers?.map(restricted),
  };
}

function restricted(container: Container): Container {
  const add = container.securityContext?.capabilities?.add?.filter((name) => name === 'NET_BIND_SERVICE');
  const limits = { privileged: false, allowPrivilegeEscalation: false, capabilities: { add, drop: ['ALL'] } };
  return { ...container, securityContext: { ...container.securityContext, ...limits } };
}
