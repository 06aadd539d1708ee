import { z } from 'zod';
import { quantity, schedule, text } from '../../values.ts';
import { integer } from '../values.ts';

export const awsOrGcp = {
  wal_s3_bucket: text.optional().describe('S3 bucket for WAL archives and base backups.'),
  wal_gs_bucket: text.optional().describe('Google Cloud Storage bucket for them.'),
  wal_az_storage_account: text.optional().describe('Azure storage account for them.'),
  log_s3_bucket: text.optional().describe("S3 bucket for PostgreSQL's logs."),
  aws_region: text.default('eu-central-1').describe('AWS region of EBS volumes.'),
  gcp_credentials: text.optional().describe('Path of the Google credentials file in the pods.'),
  kube_iam_role: text.optional().describe('AWS role that pods assume through kube2iam.'),
  irsa_role_arn: text.optional().describe("AWS role for the pods' ServiceAccount."),
  additional_secret_mount: text.optional().describe('Secret to mount in database and backup pods.'),
  additional_secret_mount_path: text.optional().describe('Where it is mounted.'),
};

export const logicalBackup = {
  logical_backup_schedule: schedule.default('30 00 * * *').describe('Cron schedule of dumps.'),
  logical_backup_docker_image: text
    .default('ghcr.io/zalando/postgres-operator/logical-backup:v2.0.1')
    .describe('Image that makes and uploads a dump.'),
  logical_backup_job_prefix: text.default('logical-backup-').describe("Start of the CronJob's name."),
  logical_backup_provider: z.enum(['s3', 'gcs', 'az']).default('s3').describe('Where dumps go.'),
  logical_backup_s3_bucket: text.optional().describe('Bucket for dumps.'),
  logical_backup_s3_bucket_prefix: text.default('spilo').describe('Start of their path.'),
  logical_backup_s3_region: text.optional().describe('Region of the bucket.'),
  logical_backup_s3_endpoint: text.optional().describe('Address of an S3-compatible store.'),
  logical_backup_s3_access_key_id: text.optional().describe('Access key for the bucket.'),
  logical_backup_s3_secret_access_key: text.optional().describe('Secret key for the bucket.'),
  logical_backup_s3_sse: text.optional().describe('Server-side encryption, such as `AES256`.'),
  logical_backup_s3_retention_time: text.optional().describe('How long dumps are kept, such as `2 weeks`.'),
  logical_backup_google_application_credentials: text.optional().describe('Path of the Google credentials file.'),
  logical_backup_azure_storage_account_name: text.optional().describe('Azure storage account.'),
  logical_backup_azure_storage_account_key: text.optional().describe('Its key.'),
  logical_backup_azure_storage_container: text.optional().describe('Its container for dumps.'),
  logical_backup_cronjob_environment_secret: text.optional().describe('Secret of variables for backup pods.'),
  logical_backup_cpu_request: quantity.optional().describe('CPU request of a backup pod.'),
  logical_backup_cpu_limit: quantity.optional().describe('CPU limit of a backup pod.'),
  logical_backup_memory_request: quantity.optional().describe('Memory request of a backup pod.'),
  logical_backup_memory_limit: quantity.optional().describe('Memory limit of a backup pod.'),
  logical_backup_successful_jobs_history_limit: integer(0).default(3).describe('Successful Jobs that are kept.'),
  logical_backup_failed_jobs_history_limit: integer(0).default(3).describe('Failed Jobs that are kept.'),
  logical_backup_ttl_seconds_after_finished: integer(0).default(86400).describe('Seconds that a finished Job is kept.'),
};
