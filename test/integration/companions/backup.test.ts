import { expect, test } from 'vitest';
import { resources } from '../../../shared/kube/resources.ts';
import { eventually, useHerd } from '../../support/herd.ts';
import { decodeSecret } from '../../support/test-cluster.ts';

const secretKey = 'never-shown-anywhere';
const herd = useHerd({
  config: {
    logical_backup_s3_bucket: 'dumps',
    logical_backup_s3_access_key_id: 'AKIA',
    logical_backup_s3_secret_access_key: secretKey,
  },
});
const get = (resource, name: string) => herd.kube.get(resource, { namespace: herd.namespace, name });
const cronJobsOf = (name: string) =>
  herd.kube.list(resources.CronJob, { namespace: herd.namespace, labels: { 'cluster-name': name } });

async function envOf(name: string) {
  const [{ spec }] = await cronJobsOf(name);
  const [{ env }] = spec.jobTemplate.spec.template.spec.containers;
  return Object.fromEntries(env.map(({ name, value, valueFrom }) => [name, value ?? valueFrom?.secretKeyRef?.name]));
}

/** No controller runs here, so the test ends the Job as Kubernetes would. */
async function endJob(name: string, ending: 'Complete' | 'Failed', time: string) {
  await herd.kubectl(['create', 'job', name, '--from=cronjob/logical-backup-history']);
  const types = [ending === 'Complete' ? 'SuccessCriteriaMet' : 'FailureTarget', ending];
  const conditions = types.map((type) => ({ type, status: 'True', lastTransitionTime: time, message: 'out of tries' }));
  const status = { conditions, startTime: time, completionTime: ending === 'Complete' ? time : undefined };
  await herd.kube.patch(resources.Job, { namespace: herd.namespace, name }, { status }, { subresource: 'status' });
}

test('the CronJob follows the manifest, and the cloud keys stay in a Secret', async () => {
  const db = await herd.postgresql('shop', { enableLogicalBackup: true, logicalBackupRetention: '2 weeks' });
  await db.ready();
  expect(await envOf('shop')).toMatchObject({
    LOGICAL_BACKUP_S3_BUCKET_SCOPE_SUFFIX: `/${db.uid}`,
    LOGICAL_BACKUP_S3_RETENTION_TIME: '2 weeks',
    PGPASSWORD: db.secretName('postgres'),
    AWS_SECRET_ACCESS_KEY: 'shop-backup-keys',
  });
  expect(decodeSecret(await get(resources.Secret, 'shop-backup-keys')).AWS_SECRET_ACCESS_KEY).toBe(secretKey);

  await herd.kubectl(['patch', 'cronjob', 'logical-backup-shop', '--patch', '{"spec":{"suspend":true}}']);
  await db.edit({ logicalBackupSchedule: '5 4 * * *' });
  expect((await cronJobsOf('shop'))[0].spec).toMatchObject({ schedule: '5 4 * * *', suspend: true });

  await herd.idle();
  const recording = herd.record();
  await db.annotate({ 'pgherd.io/reconcile': '1' });
  await eventually(async () => (await recording.kubeRequests()).some(({ resource }) => resource === 'cronjobs'));
  await herd.idle();
  expect(await recording.kubeWrites()).toEqual([]);

  const streams = await herd.redis.scan(0, 'COUNT', 10_000, 'TYPE', 'stream');
  const history = await Promise.all(streams[1].map((key) => herd.redis.xrange(key, '-', '+')));
  const shown = JSON.stringify([
    history,
    herd.logs(),
    await herd.kubectl(['get', 'events,cronjobs,postgresqls', '-o', 'json']),
  ]);
  expect(shown).toContain('shop-backup-keys');
  for (const form of [secretKey, btoa(secretKey)]) expect(shown).not.toContain(form);

  await db.edit({ enableLogicalBackup: false });
  expect(await cronJobsOf('shop')).toEqual([]);
  expect(await get(resources.Secret, 'shop-backup-keys')).toBeUndefined();
});

test('status keeps the last success and failure after their Jobs are gone', async () => {
  const db = await herd.postgresql('history', { enableLogicalBackup: true });
  await db.ready();
  const status = async () => (await db.get()).status;
  const [first, second, third] = [1, 2, 3].map((day) => `2026-01-0${day}T00:30:00Z`);

  await endJob('monday', 'Complete', first);
  await endJob('tuesday', 'Failed', second);
  await expect.poll(status).toMatchObject({
    backup: { lastSuccess: first, lastFailure: second },
    warnings: [expect.stringMatching(/out of tries; see kubectl logs job\/tuesday/)],
  });
  await db.ready();

  await herd.kubectl(['delete', 'jobs', '--all']);
  await endJob('wednesday', 'Complete', third);
  await expect.poll(status).toMatchObject({ backup: { lastSuccess: third, lastFailure: second } });
  expect((await status()).warnings).toBeUndefined();
});

test('a change of configuration renames the CronJob, and brings in the keys of a Secret once it exists', async () => {
  const db = await herd.postgresql('moved', { enableLogicalBackup: true, logicalBackupRetention: '1 week' });
  await db.ready();
  await herd.configure({
    logical_backup_job_prefix: 'dump-',
    logical_backup_provider: 'gcs',
    logical_backup_cronjob_environment_secret: 'dump-env',
  });
  await db.condition('BackupReady', { status: 'False', message: expect.stringContaining('dump-env') });

  await herd.putSecret('dump-env', { LOGICAL_BACKUP_S3_BUCKET: 'other' });
  await db.condition('BackupReady', { status: 'True' });
  expect((await cronJobsOf('moved')).map(({ metadata }) => metadata.name)).toEqual(['dump-moved']);
  expect(await envOf('moved')).toMatchObject({ LOGICAL_BACKUP_PROVIDER: 'gcs', LOGICAL_BACKUP_S3_BUCKET: 'dump-env' });
  expect(await get(resources.Secret, 'moved-backup-keys')).toBeUndefined();
  expect((await db.get()).status.warnings).toEqual([expect.stringContaining('logicalBackupRetention has no effect')]);

  await herd.putSecret('dump-env', { EXTRA: 'x' });
  await expect.poll(() => envOf('moved')).toHaveProperty('EXTRA');
});
