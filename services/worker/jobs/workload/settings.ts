import { markAction } from '../../../../shared/contract/jobs.ts';
import { requests } from '../../../../shared/contract/markers.ts';
import { type Ledger, readLedger } from '../../../../shared/domain/workload/ledger.ts';
import type { PodTemplate } from '../../../../shared/domain/workload/names.ts';
import { startUpParameters } from '../../../../shared/domain/workload/parameters.ts';
import { planSettings } from '../../../../shared/domain/workload/settings.ts';
import { makesStandby } from '../../../../shared/domain/workload/standby.ts';
import { type Wait, wait } from '../../../../shared/domain/workload/steps.ts';
import { trackRequest } from '../../../../shared/domain/workload/switchover.ts';
import type { Context, Observed } from './observe.ts';
import { waitForPatroni } from './take-step.ts';

interface Synced {
  /** As Patroni has it now. */
  ledger?: Ledger;
  warnings: string[];
  unfinished?: Wait;
}

/** Brings Patroni's shared configuration in line. Any member will do, so a setting that stops PostgreSQL can be undone. */
export async function syncSettings(
  context: Context,
  observed: Observed,
  template: PodTemplate,
  instances: number,
): Promise<Synced> {
  const { cluster, config, now, perform } = context;
  const { settings: live, witness, members, patroni } = observed;
  if (instances === 0) return { warnings: [] };
  if (!live || !witness)
    return { warnings: [], unfinished: wait('PatroniUnreachable', "Patroni's settings could not be read") };

  const switchover = trackRequest({
    request: cluster.annotations[requests.switchover],
    ledger: readLedger(live),
    members,
    instances,
    patienceMs: config.master_pod_move_timeout,
    now,
  });
  const { patch, changed, promotes, ledger, warnings } = planSettings(cluster, config, {
    live,
    switchover,
    now,
    wantsStandby: makesStandby(template),
    startedAsStandby: members.some(({ pod }) => makesStandby(pod)),
  });
  if (patch) {
    const action = changed.length > 0 ? 'update' : markAction;
    const effect = {
      action: promotes ? 'promote' : action,
      kind: 'Patroni',
      name: cluster.name,
      // Names only: a value may be a command with a key in it.
      detail: changed.join(', ') || undefined,
      event: promotes ? 'Promoted' : undefined,
      disruptive: changed.some((name) => startUpParameters.has(name)) || undefined,
    };
    try {
      await perform(effect, () => patroni.patchConfig(witness, patch));
    } catch (error) {
      return { ledger: readLedger(live), warnings, unfinished: waitForPatroni(error) };
    }
  }
  const promoting = wait('Promoting', 'waiting for the standby to take writes', { until: now });
  return { ledger, warnings, unfinished: promotes ? promoting : undefined };
}
