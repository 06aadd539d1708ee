import type { ClusterRef } from '../../shared/contract/cluster.ts';
import type { Tombstone } from '../../shared/contract/events.ts';
import type { Live, Unparsed } from '../../shared/contract/objects.ts';
import type { JobContext } from './job.ts';

/** What any job starts from, before the manifest is known to be valid, or even to exist. */
export interface Task extends Omit<JobContext, 'cluster' | 'children' | 'isNew'> {
  ref: ClusterRef;
  manifest: Live<Unparsed> | undefined;
  tombstone?: Tombstone;
  /** No conflict has made the job start over. */
  firstTry?: boolean;
}
