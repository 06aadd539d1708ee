import type { ManagedCluster } from '../../../../shared/contract/cluster.ts';
import { pooledRoles, type ServiceRole } from '../../../../shared/domain/features.ts';
import { done, type Outcome, waiting } from '../../../../shared/domain/outcome.ts';
import { isRolledOut, rolloutOutcome } from '../../../../shared/domain/pooler/rollout.ts';
import { poolerUser } from '../../../../shared/domain/roles/definitions.ts';
import { whyNoSql } from '../../../../shared/domain/sql-access.ts';
import { instanceCount } from '../../../../shared/domain/workload/statefulset.ts';
import { allFinished } from '../../../../shared/kube/children.ts';
import { resources } from '../../../../shared/kube/resources.ts';
import type { Job, JobContext } from '../../job.ts';
import { syncLookup } from './lookup.ts';
import { type PoolerUsers, removePooler, syncPods, syncService } from './objects.ts';
import { readInfrastructureLogins, readOwnLogin } from './users.ts';

type Context = JobContext<ManagedCluster>;

const allRoles: ServiceRole[] = ['master', 'replica'];

/** PgBouncer in front of the primary and of the replicas. */
export const pooler: Job = {
  async run(context) {
    const { cluster, config } = context;
    if (cluster.kind !== 'postgresql') return done();
    const managed = { ...context, cluster };
    const roles = pooledRoles(cluster);
    const [rollouts, lookup] = await allFinished([
      roles.length > 0 ? syncPoolers(managed, roles) : [],
      roles.length > 0 && !whyNoSql(cluster, config) ? syncLookup(managed) : done(),
      ...allRoles.map((role) => (roles.includes(role) ? syncService(managed, role) : removePooler(managed, role))),
    ]);
    return worstOf([...rollouts, lookup]);
  },
};

async function syncPoolers(context: Context, roles: ServiceRole[]): Promise<Outcome[]> {
  const { cluster, config, dryRun } = context;
  const [published, infrastructure] = await Promise.all([readOwnLogin(context), readInfrastructureLogins(context)]);
  const username = poolerUser(cluster, config);
  // A dry run has not made the Secret, and writes no user list either.
  const own = published ?? (dryRun ? { username, password: '' } : undefined);
  if (!own) return [waiting('NoPoolerSecret', `the Secret of the role ${username} does not exist yet`)];
  if (!infrastructure) return [waiting('NoInfrastructureRoles', 'the infrastructure roles cannot be read')];
  return allFinished(roles.map((role) => syncPooler(context, role, { own, infrastructure })));
}

async function syncPooler(context: Context, role: ServiceRole, users: PoolerUsers): Promise<Outcome> {
  const { cluster, config, kube, now } = context;
  const deployment = await syncPods(context, role, users);
  // Without instances there is nothing to pool, so the objects are all that counts.
  if (!deployment || instanceCount(cluster, config) === 0 || isRolledOut(deployment)) return done();
  const labels = deployment.spec?.selector.matchLabels;
  return rolloutOutcome(deployment, await kube.list(resources.Pod, { namespace: cluster.namespace, labels }), now);
}

/** The outcome that most needs attention, with the warnings of all. It serves only if all do. */
function worstOf(outcomes: Outcome[]): Outcome {
  const open = outcomes.filter(({ state }) => state !== 'done');
  const worst = open.find(({ state }) => state === 'stalled') ?? open[0];
  const warnings = outcomes.flatMap((outcome) => outcome.warnings ?? []);
  return worst ? { ...worst, warnings, serving: open.every(({ serving }) => serving) } : done({ warnings });
}
