import type { Desired, Live, Service } from '../../../../shared/contract/objects.ts';
import { foreignOwner } from '../../../../shared/domain/apply-plan.ts';
import { resources } from '../../../../shared/kube/resources.ts';
import type { JobContext } from '../../job.ts';

/** Applies a Service, with the two repairs that a server-side apply cannot make by itself. */
export async function applyService(context: JobContext, desired: Desired<Service>, live: Live<Service> | undefined) {
  const current = live && !foreignOwner(live, context.cluster) ? await restorePortNumber(context, desired, live) : live;
  const emptySpecFields = desired.spec?.selector ? [] : ['selector'];
  await context.children.apply(resources.Service, desired, current, { emptySpecFields });
}

/** Ports merge by number, so an apply would put ours beside a renumbered one, and fail on the duplicate name. */
async function restorePortNumber({ kube, perform }: JobContext, desired: Desired<Service>, live: Live<Service>) {
  const wanted = desired.spec?.ports?.[0];
  const ports = live.spec?.ports ?? [];
  const renumbered = ports.find(
    ({ name, port, protocol }) =>
      (!name || name === wanted?.name) && (port !== wanted?.port || protocol !== wanted.protocol),
  );
  if (!wanted || !renumbered) return live;
  const { name, resourceVersion } = live.metadata;
  const restored = ports.map((port) => (port === renumbered ? { ...wanted, nodePort: port.nodePort } : port));
  const patched = await perform({ action: 'update', kind: 'Service', name, detail: 'spec.ports' }, () =>
    kube.patch(resources.Service, live.metadata, { metadata: { resourceVersion }, spec: { ports: restored } }),
  );
  return patched ?? live;
}
