import type { ManagedCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import { conditionTypes } from '../../contract/jobs.ts';
import type { DynamicConfig, Topology } from '../../contract/patroni.ts';
import type { Ledger } from './ledger.ts';
import type { Member } from './members.ts';
import { ageMs, type PodProblem } from './pod-problems.ts';

/** What the next step of a running cluster is decided from. All of it is read afresh, so any worker can take it. */
export interface Situation {
  cluster: ManagedCluster;
  config: Config;
  now: Date;
  instances: number;
  members: readonly Member[];
  /** Why each outdated pod must be replaced, by name. */
  outdated: ReadonlyMap<string, string>;
  /** Undefined if no Patroni answered. */
  topology: Topology | undefined;
  settings: DynamicConfig | undefined;
  ledger: Ledger | undefined;
  /** Why a deleted pod would not come back as wanted just now. */
  notReplaceable: string | undefined;
  creationProblem: PodProblem | undefined;
}

/** For how long the job has been waiting with no new pod to show for it. */
export function waitedMs({ cluster, members, now }: Pick<Situation, 'cluster' | 'members' | 'now'>): number {
  const condition = cluster.status.conditions?.find(({ type }) => type === conditionTypes.workload);
  const unfinished = condition?.status === 'False' ? now.getTime() - Date.parse(condition.lastTransitionTime) : 0;
  return Math.min(unfinished, ...members.map(({ pod }) => ageMs(pod, now)));
}
