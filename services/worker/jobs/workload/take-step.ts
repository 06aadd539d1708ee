import { forecast, replacement } from '../../../../shared/domain/workload/forecast.ts';
import { restartMark } from '../../../../shared/domain/workload/pending-restarts.ts';
import type { Situation } from '../../../../shared/domain/workload/situation.ts';
import { type Step, type Wait, wait } from '../../../../shared/domain/workload/steps.ts';
import { resources } from '../../../../shared/kube/resources.ts';
import { type Patroni, PatroniError } from '../../../../shared/patroni/client.ts';
import { setMetadata } from './live-objects.ts';
import type { Context } from './observe.ts';
import { startUpgrade } from './upgrade.ts';

const afterRefusalMs = 3000;

/** Returns the step, or what to wait for if Patroni turns it down. */
export async function takeStep(context: Context, patroni: Patroni, situation: Situation, step: Step | undefined) {
  const ahead = context.dryRun ? forecast(situation) : [];
  if (ahead.length > 0) {
    await context.perform(ahead, async () => {});
    return step;
  }
  try {
    if (step) await act(context, patroni, situation, step);
    return step;
  } catch (error) {
    return waitForPatroni(error);
  }
}

/** A pod that stops in the middle of a call is no failure of the job, and the cluster may well be serving. */
export function waitForPatroni(error: unknown): Wait {
  if (!(error instanceof PatroniError)) throw error;
  return wait('PatroniRefused', error.message, { until: new Date(Date.now() + afterRefusalMs) });
}

function act(context: Context, patroni: Patroni, { instances }: Situation, step: Step): Promise<unknown> | undefined {
  if (step.action === 'wait') return undefined;
  const { kube, perform } = context;
  const { name, pod } = step.member;
  switch (step.action) {
    case 'replace':
      return perform(replacement(name, step.why), () => kube.delete(resources.Pod, pod.metadata));
    case 'switch over': {
      const detail = `to ${step.candidate.name} because ${step.why}`;
      const effect = { action: 'switch over', kind: 'Pod', name, detail, event: 'SwitchedOver', disruptive: true };
      return perform(effect, () => patroni.switchOver(pod, step.candidate.name));
    }
    case 'restart': {
      const detail = `because ${step.why}`;
      return perform(
        { action: 'restart', kind: 'PostgreSQL', name, detail, event: 'Restarted', disruptive: true },
        async () => {
          await patroni.restart(pod);
          await setMetadata(context, resources.Pod, pod, { annotations: { [restartMark]: step.mark } });
        },
      );
    }
    case 'upgrade':
      return startUpgrade(context, step.member, step.version, instances);
  }
}
