import type { BatchJob, CronJob } from '../../contract/objects.ts';
import type { StatusDetails } from '../../contract/status-details.ts';

type BackupStatus = NonNullable<StatusDetails['backup']>;

/** Kubernetes writes all times in UTC and to the second, so they sort as text. */
const latest = (times: (string | undefined)[]) =>
  times
    .filter((time) => time !== undefined)
    .sort()
    .at(-1);

function ending({ status }: BatchJob, type: 'Complete' | 'Failed') {
  return status?.conditions?.find((condition) => condition.type === type && condition.status === 'True');
}

/** Finished Jobs are deleted after a while, so what the manifest's status already says counts too. */
export function backupHistory(known: BackupStatus | undefined, cronJob: CronJob | undefined, jobs: BatchJob[]) {
  const times = (type: 'Complete' | 'Failed') => jobs.map((job) => ending(job, type)?.lastTransitionTime);
  const lastSuccess = latest([known?.lastSuccess, cronJob?.status?.lastSuccessfulTime, ...times('Complete')]);
  const lastFailure = latest([known?.lastFailure, ...times('Failed')]);
  const backup: BackupStatus = { lastSuccess, lastFailure };
  if (lastFailure === undefined || (lastSuccess ?? '') >= lastFailure) return { backup, warnings: [] };

  const failed = jobs.find((job) => ending(job, 'Failed')?.lastTransitionTime === lastFailure);
  const cause = failed ? `: ${ending(failed, 'Failed')?.message}; see kubectl logs job/${failed.metadata?.name}` : '';
  return { backup, warnings: [`the last backup failed at ${lastFailure}${cause}`] };
}
