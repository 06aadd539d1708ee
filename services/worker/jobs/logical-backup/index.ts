import type { ManagedCluster } from '../../../../shared/contract/cluster.ts';
import { childMarkers } from '../../../../shared/contract/markers.ts';
import type { Desired, Secret } from '../../../../shared/contract/objects.ts';
import { backupCronJob, backupSelector, keysSecret } from '../../../../shared/domain/backup/cron-job.ts';
import { backupEnv, backupWarnings, keysSecretName } from '../../../../shared/domain/backup/environment.ts';
import { backupHistory } from '../../../../shared/domain/backup/history.ts';
import { done, type Outcome, Stalled } from '../../../../shared/domain/outcome.ts';
import { allFinished } from '../../../../shared/kube/children.ts';
import { resources } from '../../../../shared/kube/resources.ts';
import type { Job, JobContext } from '../../job.ts';
import { secretEnv } from '../workload/shared-env.ts';

type Context = JobContext<ManagedCluster>;

/** The CronJob that dumps a cluster, and how its Jobs have ended. */
export const logicalBackup: Job = {
  async run(context) {
    const { cluster } = context;
    if (cluster.kind !== 'postgresql') return done();
    const managed = { ...context, cluster };
    if (cluster.spec.enableLogicalBackup) return syncBackup(managed);
    await removeCronJobs(managed);
    await syncKeys(managed, undefined);
    return done({ details: {} });
  },
};

async function syncBackup(context: Context): Promise<Outcome> {
  const { cluster, config, kube, children } = context;
  const [overrides, jobs] = await allFinished([
    secretEnv(context, 'logical_backup_cronjob_environment_secret'),
    kube.list(resources.Job, { namespace: cluster.namespace, labels: backupSelector(cluster, config) }),
    syncKeys(context, keysSecret(cluster, config)),
  ]);
  const env = backupEnv(cluster, config, overrides);
  const desired = backupCronJob(cluster, config, env);
  const cronJob = await children.sync(resources.CronJob, desired);
  // One under an earlier `logical_backup_job_prefix`.
  await removeCronJobs(context, desired.metadata.name);

  const { backup, warnings } = backupHistory(cluster.status.backup, cronJob, jobs);
  return done({ details: { backup }, warnings: [...backupWarnings(cluster, config, env), ...warnings] });
}

async function removeCronJobs({ cluster, kube, children }: Context, except?: string): Promise<void> {
  const selection = {
    namespace: cluster.namespace,
    labels: { [childMarkers.cluster]: cluster.uid },
    metadataOnly: true,
  };
  const unwanted = (await kube.list(resources.CronJob, selection)).filter(({ metadata }) => metadata.name !== except);
  await allFinished(unwanted.map((cronJob) => children.remove(resources.CronJob, cronJob)));
}

async function syncKeys({ cluster, kube, children }: Context, desired: Desired<Secret> | undefined): Promise<void> {
  const name = keysSecretName(cluster);
  const live = await kube.get(resources.Secret, { namespace: cluster.namespace, name });
  const isOurs = live?.metadata.annotations?.[childMarkers.owner] !== undefined;
  if (!desired) return isOurs ? children.remove(resources.Secret, live) : undefined;
  if (live && !isOurs) throw new Stalled('ForeignOwner', `Secret ${name} was not made by pgherd, so it is left alone`);
  await children.apply(resources.Secret, desired, live);
}
