// What Zalando's operator v2.0.1 leaves of a cluster, written as it writes: by POST, under its own field manager.
import { encodeData } from '../../../shared/domain/secret-data.ts';
import { KubeClient } from '../../../shared/kube/client.ts';
import { resources } from '../../../shared/kube/resources.ts';
import type { Herd } from '../../support/herd.ts';

export const config = { docker_image: 'spilo:17', inherited_annotations: 'owner', pam_configuration: '' };

export const inherited = { owner: 'ann' };

export const spec = {
  numberOfInstances: 1,
  users: { app: [] },
  usersWithSecretRotation: ['app'],
  serviceAnnotations: { note: 'a' },
  enableReplicaNodePort: true,
  resources: { requests: { cpu: '0.5' } },
  env: [{ name: 'ZONE', value: 'north' }],
};

/** Far enough not to be due, and near enough to be within the default interval. */
export const nextRotation = new Date(Date.now() + 30 * 86_400_000).toISOString().replace(/\.\d+/, '');

const secretName = (cluster: string, user: string) => `${user}.${cluster}.credentials.postgresql.acid.zalan.do`;

function podTemplate(name: string, namespace: string, labels: object) {
  const field = (fieldPath: string) => ({ valueFrom: { fieldRef: { fieldPath } } });
  const password = (user: string) => ({
    valueFrom: { secretKeyRef: { name: secretName(name, user), key: 'password' } },
  });
  const bootstrap = {
    initdb: [{ 'auth-host': 'scram-sha-256' }, { 'auth-local': 'trust' }],
    dcs: { failsafe_mode: false },
  };
  const env = {
    SCOPE: name,
    PGROOT: '/home/postgres/pgdata/pgroot',
    POD_IP: field('status.podIP'),
    POD_NAMESPACE: field('metadata.namespace'),
    PGUSER_SUPERUSER: 'postgres',
    KUBERNETES_SCOPE_LABEL: 'cluster-name',
    KUBERNETES_ROLE_LABEL: 'spilo-role',
    PGPASSWORD_SUPERUSER: password('postgres'),
    PGUSER_STANDBY: 'standby',
    PGPASSWORD_STANDBY: password('standby'),
    PAM_OAUTH2: '',
    HUMAN_ROLE: 'zalandos',
    PGVERSION: '17',
    KUBERNETES_LABELS: '{"application":"spilo"}',
    SPILO_CONFIGURATION: JSON.stringify({ postgresql: {}, bootstrap }),
    DCS_ENABLE_KUBERNETES_API: 'true',
    KUBERNETES_BOOTSTRAP_LABELS: '{"critical-operation":"true"}',
    KUBERNETES_USE_CONFIGMAPS: 'true',
    ZONE: 'north',
  };
  const postgres = {
    name: 'postgres',
    image: config.docker_image,
    imagePullPolicy: 'IfNotPresent',
    env: Object.entries(env).map(([name, value]) => ({ name, ...(typeof value === 'string' ? { value } : value) })),
    ports: [8008, 5432, 8080].map((containerPort) => ({ containerPort })),
    resources: { requests: { cpu: '500m' } },
    securityContext: { allowPrivilegeEscalation: true, privileged: false, readOnlyRootFilesystem: false },
    volumeMounts: [
      { name: 'pgdata', mountPath: '/home/postgres/pgdata' },
      { name: 'dshm', mountPath: '/dev/shm' },
    ],
  };
  return {
    metadata: { namespace, labels, annotations: inherited },
    spec: {
      containers: [postgres],
      serviceAccountName: 'postgres-pod',
      terminationGracePeriodSeconds: 300,
      volumes: [{ name: 'dshm', emptyDir: { medium: 'Memory' } }],
    },
  };
}

function objectsOf(name: string, namespace: string) {
  const selector = { application: 'spilo', 'cluster-name': name };
  const labels = { ...selector, team: 'acid' };
  const meta = (name: string) => ({ name, namespace, labels, annotations: inherited });
  const service = (name: string, role: string, annotations: object, spec: object) => ({
    metadata: {
      ...meta(name),
      labels: { ...labels, 'spilo-role': role },
      annotations: { ...inherited, note: 'a', ...annotations },
    },
    spec: {
      ...spec,
      externalTrafficPolicy: 'Cluster',
      selector: { ...selector, 'spilo-role': role },
      ports: [{ name: 'postgresql', port: 5432, targetPort: 5432 }],
    },
  });
  const secret = (user: string, data = {}) => ({
    metadata: meta(secretName(name, user)),
    type: 'Opaque',
    data: encodeData({ username: user, password: `password-of-${user}`, ...data }),
  });
  const budget = (name: string, limit: object, label: object) => ({
    metadata: meta(name),
    spec: { ...limit, selector: { matchLabels: { ...selector, ...label } } },
  });
  const hostname = { 'external-dns.alpha.kubernetes.io/hostname': `${name}.${namespace}.db.example.com` };
  const template = podTemplate(name, namespace, labels);
  const claim = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
  const statefulSet = {
    replicas: 1,
    serviceName: name,
    selector: { matchLabels: selector },
    updateStrategy: { type: 'OnDelete' },
    template,
    volumeClaimTemplates: [{ metadata: { name: 'pgdata', labels, annotations: inherited }, spec: claim }],
  };
  const volumes = [...template.spec.volumes, { name: 'pgdata', emptyDir: {} }];
  return {
    Service: [
      service(name, 'master', hostname, { type: 'LoadBalancer', loadBalancerSourceRanges: ['127.0.0.1/32'] }),
      service(`${name}-repl`, 'replica', {}, { type: 'NodePort' }),
    ],
    Secret: [secret('postgres'), secret('standby'), secret('app', { username: 'app250101', nextRotation })],
    PodDisruptionBudget: [
      budget(`postgres-${name}-pdb`, { minAvailable: 1 }, { 'spilo-role': 'master' }),
      budget(`postgres-${name}-critical-op-pdb`, { maxUnavailable: 0 }, { 'critical-operation': 'true' }),
    ],
    StatefulSet: [{ metadata: meta(name), spec: statefulSet }],
    // No controller runs beside the tests' API server.
    Pod: [{ metadata: meta(`${name}-0`), spec: { ...template.spec, volumes } }],
  };
}

/** Creates a manifest, and the objects that Zalando's operator would have made for it. */
export async function inherit(herd: Herd, name: string, annotations = {}) {
  const theirs = new KubeClient(herd.kube.kubeConfig, { userAgent: 'test', manager: 'postgres-operator' });
  const objects = Object.entries(objectsOf(name, herd.namespace));
  await Promise.all(objects.flatMap(([kind, list]) => list.map((object) => theirs.create(resources[kind], object))));
  await theirs.close();
  return herd.postgresql(name, spec, { annotations: { ...inherited, ...annotations } });
}
