import type { ManagedCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import type { Deployment, Desired, Live } from '../../contract/objects.ts';
import { childMetadata, downscalerAnnotations } from '../child-metadata.ts';
import { secretNameOf } from '../credentials/names.ts';
import type { ServiceRole } from '../features.ts';
import { poolerUser } from '../roles/definitions.ts';
import { ownOptions } from '../roles/options.ts';
import { postgresPort, serviceName, servicePort } from '../services/names.ts';
import { fromSecret, variables } from '../workload/env-vars.ts';
import type { Container, EnvVar, PodSpec } from '../workload/names.ts';
import { affinity, tolerations } from '../workload/placement.ts';
import { ownPodLabels, podAnnotations } from '../workload/pod-metadata.ts';
import { containerResources } from '../workload/resources.ts';
import { podSecurity, withSecurityPreset } from '../workload/security.ts';
import { unlessDownscaled } from '../workload/statefulset.ts';
import { attach, tlsFiles } from '../workload/volumes.ts';
import { poolerInstances, poolerLabels, poolerName, poolerSchema, userListName } from './settings.ts';
import { changedAtKey, userListKey } from './user-list.ts';

interface Facts {
  live: Live<Deployment> | undefined;
  /** The infrastructure roles, which may read PgBouncer's statistics. */
  statsUsers: string[];
  userListChangedAt: string | undefined;
}

/** The account `pgbouncer` in Zalando's image. */
const account = { runAsUser: 100, runAsGroup: 101 };
const maxClients = 10_000;

/** Each pod gets an equal share of the connections that a database allows. */
function sizeVariables(cluster: ManagedCluster, config: Config): EnvVar[] {
  const { mode, maxDBConnections } = cluster.spec.connectionPooler ?? {};
  const total = maxDBConnections ?? config.connection_pooler_max_db_connections;
  const share = (divisor: number) => String(Math.floor(total / poolerInstances(cluster, config) / divisor));
  return variables({
    CONNECTION_POOLER_PORT: String(postgresPort),
    CONNECTION_POOLER_MODE: mode ?? config.connection_pooler_mode,
    CONNECTION_POOLER_DEFAULT_SIZE: share(2),
    CONNECTION_POOLER_MIN_SIZE: share(4),
    CONNECTION_POOLER_RESERVE_SIZE: share(4),
    CONNECTION_POOLER_MAX_CLIENT_CONN: String(maxClients),
    CONNECTION_POOLER_MAX_DB_CONN: share(1),
  });
}

/** Zalando's operator lists them in no fixed order, and another order would restart the pods. */
function statsUserList({ live, statsUsers }: Facts): string | undefined {
  const env = live?.spec?.template.spec?.containers[0]?.env;
  const present = env?.find(({ name }) => name === 'INFRASTRUCTURE_ROLES')?.value;
  const wanted = statsUsers.toSorted().join(',');
  return present?.split(',').sort().join(',') === wanted ? present : wanted || undefined;
}

function environment(cluster: ManagedCluster, config: Config, role: ServiceRole, facts: Facts): EnvVar[] {
  const user = poolerUser(cluster, config);
  const secret = secretNameOf(cluster, config, user);
  const tls = tlsFiles(cluster);
  return [
    ...variables({ PGHOST: serviceName(cluster, role), PGPORT: String(servicePort(cluster, role)) }),
    // A Secret that the user brings need only hold a password.
    ownOptions(cluster, user).existingSecret
      ? { name: 'PGUSER', value: user }
      : fromSecret('PGUSER', secret, 'username'),
    { name: 'PGSCHEMA', value: poolerSchema(cluster, config) },
    fromSecret('PGPASSWORD', secret),
    ...sizeVariables(cluster, config),
    ...variables({
      INFRASTRUCTURE_ROLES: statsUserList(facts),
      CONNECTION_POOLER_CLIENT_TLS_CRT: tls?.certificate,
      CONNECTION_POOLER_CLIENT_TLS_KEY: tls?.key,
      CONNECTION_POOLER_CLIENT_CA_FILE: tls?.ca,
    }),
  ];
}

function podSpec(cluster: ManagedCluster, config: Config, role: ServiceRole, facts: Facts): PodSpec {
  const { dockerImage, resources } = cluster.spec.connectionPooler ?? {};
  const users = userListName(cluster, role);
  const container: Container = {
    name: 'connection-pooler',
    image: dockerImage || config.connection_pooler_image,
    imagePullPolicy: 'IfNotPresent',
    resources: containerResources(config, resources, {
      requests: {
        cpu: config.connection_pooler_default_cpu_request,
        memory: config.connection_pooler_default_memory_request,
      },
      limits: {
        cpu: config.connection_pooler_default_cpu_limit,
        memory: config.connection_pooler_default_memory_limit,
      },
    }),
    ports: [{ containerPort: postgresPort, protocol: 'TCP' }],
    env: environment(cluster, config, role, facts),
    readinessProbe: { tcpSocket: { port: postgresPort } },
    securityContext: { allowPrivilegeEscalation: false },
    volumeMounts: [{ name: users, mountPath: `/etc/pgbouncer/${userListKey}`, subPath: userListKey, readOnly: true }],
  };
  const pod: PodSpec = {
    containers: [container],
    volumes: [{ name: users, secret: { secretName: users } }],
    serviceAccountName: config.pod_service_account_name,
    terminationGracePeriodSeconds: Math.floor(config.pod_terminate_grace_period / 1000),
    securityContext: { ...account, fsGroup: podSecurity(cluster, config).fsGroup },
    affinity: affinity(cluster, config, poolerLabels(cluster, config, role).selecting),
    tolerations: tolerations(cluster, config),
  };
  const certificates = (tlsFiles(cluster)?.attachments ?? []).map((volume) => ({
    ...volume,
    targetContainers: ['all'],
  }));
  return withSecurityPreset(cluster, attach(pod, certificates));
}

/** The pod template equals what Zalando's operator builds, so that either can follow the other without a restart. */
export function poolerDeployment(
  cluster: ManagedCluster,
  config: Config,
  role: ServiceRole,
  facts: Facts,
): Desired<Deployment> {
  const { live, userListChangedAt } = facts;
  const { selecting, describing } = poolerLabels(cluster, config, role);
  // A selector cannot be changed.
  const matchLabels = live?.spec?.selector.matchLabels ?? selecting;
  const name = poolerName(cluster, role);
  const metadata = childMetadata(cluster, config, { name, annotations: downscalerAnnotations(cluster, config) });
  return {
    metadata: { ...metadata, labels: describing },
    spec: {
      replicas: unlessDownscaled(poolerInstances(cluster, config), config, live),
      selector: { matchLabels },
      template: {
        metadata: {
          namespace: cluster.namespace,
          labels: { ...ownPodLabels(cluster, config), ...describing, ...matchLabels },
          annotations: {
            ...podAnnotations(cluster, config),
            ...(userListChangedAt && { [changedAtKey]: userListChangedAt }),
          },
        },
        spec: podSpec(cluster, config, role, facts),
      },
    },
  };
}
