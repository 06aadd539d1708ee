import type { ManagedCluster } from '../../../../shared/contract/cluster.ts';
import { childMarkers } from '../../../../shared/contract/markers.ts';
import type { Live, Pod, StatefulSet } from '../../../../shared/contract/objects.ts';
import { baseLabels } from '../../../../shared/domain/child-metadata.ts';
import { secretNameOf } from '../../../../shared/domain/credentials/names.ts';
import { digest } from '../../../../shared/domain/digest.ts';
import { budgetNames } from '../../../../shared/domain/workload/budgets.ts';
import { isDataClaim } from '../../../../shared/domain/workload/claims.ts';
import { describeMembers, isLeavingNode } from '../../../../shared/domain/workload/members.ts';
import { instanceCount } from '../../../../shared/domain/workload/statefulset.ts';
import { unless } from '../../../../shared/kube/errors.ts';
import { resources } from '../../../../shared/kube/resources.ts';
import type { Patroni } from '../../../../shared/patroni/client.ts';
import { listMembers } from '../../../../shared/patroni/primary.ts';
import type { JobContext } from '../../job.ts';
import { patroniOf } from '../../remote.ts';
import { readSharedEnv } from './shared-env.ts';

export type Context = JobContext<ManagedCluster>;
export type Observed = Awaited<ReturnType<typeof observe>>;

/** Reads all that the job decides from. */
export async function observe(context: Context) {
  const { cluster, config, kube, isNew } = context;
  const { namespace } = cluster;
  const names = budgetNames(cluster, config);
  const patroni = patroniOf(context);
  const active = instanceCount(cluster, config) > 0 || Boolean(cluster.status.members?.length);
  const reading = kube.get(resources.StatefulSet, cluster);
  const readBudget = (name: string) =>
    isNew ? undefined : kube.get(resources.PodDisruptionBudget, { namespace, name });

  const [statefulSet, primary, critical, sharedEnv, secrets, claims, sighted] = await Promise.all([
    reading,
    readBudget(names.primary),
    readBudget(names.critical),
    readSharedEnv(context),
    active ? readSystemSecrets(context) : { passwordChanges: {}, missingSecret: undefined },
    listClaims(context),
    (active ? listMembers(kube, cluster, config) : reading.then((live) => leftoverPods(context, live))).then((pods) =>
      sight(context, patroni, pods),
    ),
  ]);
  return { statefulSet, budgets: { primary, critical }, sharedEnv, claims, patroni, ...secrets, ...sighted };
}

function leftoverPods({ kube, cluster, config }: Context, live: StatefulSet | undefined) {
  return live?.spec?.replicas || live?.status?.replicas ? listMembers(kube, cluster, config) : [];
}

async function listClaims({ kube, cluster, config }: Context) {
  const selection = { namespace: cluster.namespace, labels: baseLabels(cluster, config) };
  return (await kube.list(resources.PersistentVolumeClaim, selection)).filter((claim) => isDataClaim(claim, cluster));
}

async function readSystemSecrets(context: Context) {
  const [superuser, replication] = await Promise.all([
    readSystemSecret(context, context.config.super_username),
    readSystemSecret(context, context.config.replication_username),
  ]);
  return {
    passwordChanges: { superuser: superuser.revision, replication: replication.revision },
    missingSecret: superuser.missing ?? replication.missing,
  };
}

async function readSystemSecret({ kube, cluster, config }: Context, role: string) {
  const name = secretNameOf(cluster, config, role);
  const secret = await kube.get(resources.Secret, { namespace: cluster.namespace, name });
  if (!secret) return { missing: name };
  const supplied = cluster.spec.userOptions?.[role]?.existingSecret;
  if (!supplied) return { revision: secret.metadata.annotations?.[childMarkers.passwordChanged] };
  // pgherd never annotates a supplied Secret. Its UID keeps those who can read only pods from testing guesses.
  return { revision: digest([secret.metadata.uid, secret.data?.[supplied.passwordKey ?? 'password']]) };
}

/** Asks every pod's Patroni. One that does not answer is a fact about the cluster, not an error. */
async function sight(context: Context, patroni: Patroni, pods: Live<Pod>[]) {
  // The address of a pod that is going falls silent, and a call to it would take its whole timeout.
  const running = pods.filter((pod) => pod.status?.podIP && !pod.metadata.deletionTimestamp);
  const [answers, cordonedNodes] = await Promise.all([
    Promise.all(running.map(async (pod) => ({ pod, report: await patroni.report(pod).catch(() => undefined) }))),
    findCordonedNodes(context, pods),
  ]);
  const reports = new Map(answers.flatMap(({ pod, report }) => (report ? [[pod.metadata.name, report] as const] : [])));

  // A member that is cut off from the store knows only the past, so one with replicas is believed first.
  const witness = (answers.find(({ report }) => report?.replication?.length) ?? answers.find(({ report }) => report))
    ?.pod;
  const [topology, settings] = await Promise.all([
    witness && patroni.topology(witness).catch(() => undefined),
    witness && patroni.config(witness).catch(() => undefined),
  ]);
  return { members: describeMembers(pods, { reports, topology, cordonedNodes }), topology, settings, witness };
}

async function findCordonedNodes({ kube, config }: Context, pods: Live<Pod>[]): Promise<string[]> {
  const names = new Set(pods.flatMap((pod) => pod.spec?.nodeName ?? []));
  // A namespaced installation may not read nodes.
  const nodes = await Promise.all([...names].map((name) => unless([403], kube.get(resources.Node, { name }))));
  return nodes.flatMap((node) => (node && isLeavingNode(node, config) ? [node.metadata.name] : []));
}
