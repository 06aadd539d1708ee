// The source of the chart's values.schema.json. values.yaml says what each value means.
import { z } from 'zod';
import { jobKindSchema } from '../shared/contract/jobs.ts';

const closed = <Shape extends z.ZodRawShape>(shape: Shape) => z.strictObject(shape).partial();
const open = <Shape extends z.ZodRawShape>(shape: Shape) => z.looseObject(shape).partial();

const map = z.looseObject({}).nullable();
const strings = z.record(z.string(), z.string()).nullable();
const objects = z.array(z.looseObject({})).nullable();
const name = z.string().nullable();
const count = z.int().min(0);
const positive = z.int().min(1);

const scheduling = { resources: map, nodeSelector: strings, tolerations: objects, affinity: map };
const pod = { ...scheduling, extraEnvs: objects };
const service = { ...pod, replicas: count };
const worker = {
  ...pod,
  replicas: count.nullable(),
  concurrency: positive.nullable(),
  // Never zero: workers also fire the timers, which no queue depth shows.
  autoscaling: closed({ enabled: z.boolean(), minReplicas: positive, maxReplicas: positive, jobsPerReplica: positive }),
};
const pool = closed(worker).extend({ queues: z.array(jobKindSchema).min(1) });

const configGroups = [
  'General',
  'Users',
  'MajorVersionUpgrade',
  'Kubernetes',
  'PostgresPodResources',
  'Timeouts',
  'LoadBalancer',
  'AwsOrGcp',
  'LogicalBackup',
  'Debug',
  'TeamsApi',
  'LoggingRestApi',
  'ConnectionPooler',
  'Patroni',
  'Pgherd',
];

/** Open at the top and in the groups that Zalando's chart has too, so that its values files install. */
export const chartValues = open({
  profile: z.enum(['split', 'single']),
  fullnameOverride: name,
  image: open({
    registry: name,
    repository: z.string().min(1),
    tag: z.union([name, z.number()]),
    pullPolicy: z.enum(['Always', 'IfNotPresent', 'Never']),
  }),
  imagePullSecrets: objects,
  ...Object.fromEntries(configGroups.map((group) => [`config${group}`, map])),
  configTarget: z.enum(['OperatorConfigurationCRD', 'ConfigMap']),
  controllerID: open({ create: z.boolean(), name }),
  rbac: open({ create: z.boolean(), namespaced: z.boolean(), createAggregateClusterRoles: z.boolean() }),
  podServiceAccount: open({ name }),
  podPriorityClassName: open({ create: z.boolean(), name, priority: z.int() }),
  crds: closed({ update: z.boolean() }),
  watcher: closed(service),
  dispatcher: closed(service),
  worker: closed({ ...worker, pools: z.record(z.string().regex(/^[a-z]([a-z0-9-]{0,17}[a-z0-9])?$/), pool) }),
  dashboard: closed({ ...service, enabled: z.boolean(), hosts: z.array(z.string()) }),
  redis: closed({
    ...scheduling,
    url: z.string().regex(/^(rediss?(\+sentinel)?:\/\/.+)?$/),
    urlSecret: z.string(),
    caSecret: z.string(),
    image: z.string().min(1),
    passwordSecret: z.string(),
    persistence: closed({ enabled: z.boolean(), size: z.string(), storageClass: z.string() }),
  }),
  networkPolicy: closed({ enabled: z.boolean(), httpFrom: objects }),
  serviceMonitor: closed({ enabled: z.boolean(), interval: z.string(), labels: strings }),
  logLevel: z.enum(['debug', 'info', 'warn', 'error']),
  listenAddress: z.string().min(1),
  ...pod,
  priorityClassName: name,
  podAnnotations: strings,
  podLabels: strings,
  global: map,
});
