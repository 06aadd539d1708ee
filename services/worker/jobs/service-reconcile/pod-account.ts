import {
  bindsOtherRole,
  podAccount,
  podBinding,
  podBindingName,
} from '../../../../shared/domain/services/pod-account.ts';
import { resources } from '../../../../shared/kube/resources.ts';
import type { JobContext } from '../../job.ts';

export async function syncPodAccount({ cluster: { namespace }, config, kube, children }: JobContext): Promise<void> {
  const live = await kube.get(resources.ServiceAccount, { namespace, name: config.pod_service_account_name });
  const desired = podAccount(namespace, config, live);
  if (desired) await children.apply(resources.ServiceAccount, desired, live, { shared: true });
}

export async function syncPodBinding({ cluster: { namespace }, config, kube, children }: JobContext): Promise<void> {
  const live = await kube.get(resources.RoleBinding, { namespace, name: podBindingName(config) });
  const desired = podBinding(namespace, config, live);
  if (!desired) return;
  const replace = live !== undefined && bindsOtherRole(desired, live);
  if (replace) await children.remove(resources.RoleBinding, live);
  await children.apply(resources.RoleBinding, desired, replace ? undefined : live, { shared: true });
}
