import { describe, expect, test } from 'vitest';
import { resources } from '../../../shared/kube/resources.ts';
import { eventually, useHerd } from '../../support/herd.ts';
import { peerBinary, startPeer } from '../../support/peer.ts';

const zone = { matchExpressions: [{ key: 'zone', operator: 'In', values: ['a'] }] };

const manifests = {
  plain: { enableConnectionPooler: true, enableLogicalBackup: true },
  tuned: {
    enableReplicaConnectionPooler: true,
    connectionPooler: {
      numberOfInstances: 3,
      mode: 'session',
      maxDBConnections: 50,
      user: 'bouncer_user',
      schema: 'bouncer',
      dockerImage: 'example.com/pgbouncer:1',
      resources: { requests: { cpu: '2', memory: '0.5Gi' }, limits: { cpu: '1500m' } },
    },
    tls: { secretName: 'certificate', caFile: 'ca.crt', caSecretName: 'authority' },
    spiloFSGroup: 7,
    spiloRunAsUser: 8,
    podAnnotations: { note: 'x' },
    podPriorityClassName: 'high',
    tolerations: [{ key: 'db', operator: 'Exists', effect: 'NoSchedule' }],
    nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [zone] } },
    topologySpreadConstraints: [{ maxSkew: 1, topologyKey: 'zone', whenUnsatisfiable: 'DoNotSchedule' }],
    enableLogicalBackup: true,
    logicalBackupSchedule: '5 4 * * *',
    logicalBackupRetention: '2 weeks',
  },
};

const configurations = {
  'by default': {},
  'with every key that reaches these pods': {
    inherited_labels: 'tier',
    inherited_annotations: 'owner',
    downscaler_annotations: 'downscaler/.*',
    custom_pod_annotations: 'custom:yes',
    enable_owner_references: 'true',
    enable_pod_antiaffinity: 'true',
    node_readiness_label: 'ready:yes',
    node_readiness_label_merge: 'AND',
    toleration: 'key:any,operator:Exists',
    pod_terminate_grace_period: '90s',
    set_memory_request_to_limit: 'true',
    spilo_fsgroup: '103',
    kube_iam_role: 'dumper',
    additional_secret_mount: 'cloud',
    additional_secret_mount_path: '/cloud',
    infrastructure_roles_secret_name: 'robots',
    default_cpu_request: '100m',
    default_memory_request: '100Mi',
    default_memory_limit: '500Mi',
    connection_pooler_number_of_instances: '4',
    connection_pooler_max_db_connections: '90',
    connection_pooler_default_cpu_request: '250m',
    connection_pooler_default_memory_limit: '64Mi',
    logical_backup_s3_bucket: 'dumps',
    logical_backup_s3_region: 'eu-west-1',
    logical_backup_s3_sse: 'AES256',
    logical_backup_memory_limit: '1Gi',
    logical_backup_job_prefix: 'dump-',
    logical_backup_failed_jobs_history_limit: '0',
    logical_backup_cronjob_environment_secret: 'dump-env',
  },
};

/** Without what differs on purpose. */
function comparableBackup({ spec }) {
  const { jobTemplate, ...rest } = structuredClone(spec);
  const pod = jobTemplate.spec.template.spec;
  delete jobTemplate.metadata.labels['pgherd.io/cluster-uid'];
  delete pod.affinity.podAffinity;
  delete pod.containers[0].ports;
  delete pod.containers[0].securityContext.allowPrivilegeEscalation;
  return { ...rest, jobTemplate };
}

describe.skipIf(!peerBinary).each(Object.entries(configurations))("beside Zalando's operator, %s", (_, config) => {
  const herd = useHerd({ services: false, config });
  const list = (resource, labels?: string) => herd.kube.list(resource, { namespace: herd.namespace, labels });
  const poolerObjects = (resource) => list(resource, 'application=db-connection-pooler,connection-pooler');
  const observe = async () => ({
    deployments: await poolerObjects(resources.Deployment),
    services: await poolerObjects(resources.Service),
    userLists: (await poolerObjects(resources.Secret)).filter(({ data }) => data['userlist.txt']),
    cronJobs: await list(resources.CronJob),
  });

  test('taking over restarts no pooler, and keeps the backups as they are', async () => {
    const robots = Object.fromEntries(
      [1, 2, 3, 4].flatMap((n) => [
        [`user${n}`, `robot${n}`],
        [`password${n}`, `secret${n}`],
      ]),
    );
    await herd.putSecret('robots', robots, herd.operatorNamespace);
    await herd.putSecret('dump-env', { EXTRA: 'x' });
    const peer = await startPeer(herd);
    const metadata = { labels: { tier: 'gold' }, annotations: { owner: 'ann', 'downscaler/uptime': 'always' } };
    // Only for a standby does it make a pooler without first reaching the database.
    const standby = { standby_host: '127.0.0.1' };
    for (const [name, spec] of Object.entries(manifests)) await herd.postgresql(name, { ...spec, standby }, metadata);
    const theirs = await eventually(async () => {
      const found = await observe();
      expect(found.services, peer.log().slice(-3000)).toHaveLength(3);
      return found;
    }).finally(() => peer.kill());

    await herd.start();
    const ours = await eventually(async () => {
      const found = await observe();
      for (const { metadata } of Object.values(found).flat())
        expect(metadata.annotations).toHaveProperty(['pgherd.io/owner']);
      return found;
    });
    expect.soft(ours.deployments.map(({ spec }) => spec)).toEqual(theirs.deployments.map(({ spec }) => spec));
    expect.soft(ours.services.map(({ spec }) => spec)).toEqual(theirs.services.map(({ spec }) => spec));
    expect.soft(ours.userLists.map(({ data }) => data)).toEqual(theirs.userLists.map(({ data }) => data));
    expect.soft(ours.cronJobs.map(comparableBackup)).toEqual(theirs.cronJobs.map(comparableBackup));
    for (const [index, { metadata }] of Object.values(theirs).flat().entries()) {
      const { uid, labels, annotations = {} } = metadata;
      expect.soft(Object.values(ours).flat()[index].metadata).toMatchObject({ uid, labels, annotations });
    }
  });
});
