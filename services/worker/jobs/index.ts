import type { ReconcileKind } from '../../../shared/contract/jobs.ts';
import type { Job } from '../job.ts';

export const jobs: Partial<Record<ReconcileKind, Job>> = {};
