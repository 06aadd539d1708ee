import type { ReconcileKind } from '../../../shared/contract/jobs.ts';
import type { Job } from '../job.ts';
import { logicalBackup } from './logical-backup/index.ts';
import { passwordRotation } from './password-rotation/index.ts';
import { pooler } from './pooler/index.ts';
import { secretSync } from './secret-sync/index.ts';
import { serviceReconcile } from './service-reconcile/index.ts';
import { streams } from './streams/index.ts';
import { userInit } from './user-init/index.ts';
import { workload } from './workload/index.ts';

export const jobs: Record<ReconcileKind, Job> = {
  'secret-sync': secretSync,
  'user-init': userInit,
  'password-rotation': passwordRotation,
  'service-reconcile': serviceReconcile,
  workload,
  pooler,
  'logical-backup': logicalBackup,
  streams,
};
