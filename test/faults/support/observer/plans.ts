import { resources } from '../../../../shared/kube/resources.ts';
import { Queues } from '../../../../shared/queue/queues.ts';
import type { Stack } from '../stack.ts';

/** Longer than any backoff. A timer that is due later was dated by a skewed clock, and a sweep has done its work. */
const soonMs = 15_000;

/** Whether pgherd means to come back to something, which empty queues do not show. */
export async function hasPlans(stack: Stack): Promise<boolean> {
  return (await awaitsRetry(stack)) || (await awaitsDisconnection(stack));
}

/** A job that could not even read its manifest leaves no trace in the status. */
async function awaitsRetry({ redis }: Stack) {
  const queues = new Queues(redis);
  const timers = await queues.queue('timers').getDelayed();
  await queues.close();
  return timers.some((timer) => timer?.data.attempt && timer.timestamp + timer.delay < Date.now() + soonMs);
}

/** A login that the observer was trying while it was replaced is dropped only at the next look. */
async function awaitsDisconnection({ kube, namespace }: Stack) {
  const manifests = await kube.list(resources.ExternalPostgres, { namespace });
  const oldLogins = manifests.flatMap(({ status }) => status?.users ?? []).flatMap((user) => user.oldLogins ?? []);
  return oldLogins.some(({ connections }) => connections > 0);
}
