import type { ManagedCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import { childMarkers } from '../../contract/markers.ts';
import type { Desired, Live, Service } from '../../contract/objects.ts';
import { childMetadata } from '../child-metadata.ts';
import { dnsNames, exposureOf } from './exposure.ts';
import { postgresPort, type ServiceSlot, serviceName, servicePort } from './names.ts';

type Strings = Record<string, string>;

const hostnameKey = 'external-dns.alpha.kubernetes.io/hostname';
const idleTimeoutKey = 'service.beta.kubernetes.io/aws-load-balancer-connection-idle-timeout';
/** What a Service had when pgherd took it over, where that stands in for a default of ours. */
const keptLoadBalancerKey = 'pgherd.io/kept-load-balancer';
const keptIdleTimeoutKey = 'pgherd.io/kept-idle-timeout';

export interface ServiceShape {
  slot: ServiceSlot;
  /** Undefined where Patroni writes the addresses itself. */
  selector: Strings | undefined;
  labels: Strings;
}

export function managedService(
  cluster: ManagedCluster,
  config: Config,
  shape: ServiceShape,
  live: Live<Service> | undefined,
): Desired<Service> {
  const { slot, selector } = shape;
  const { spec } = cluster;
  const name = serviceName(cluster, slot);
  const options = spec.services?.[slot];
  const own = {
    ...config.custom_service_annotations,
    ...spec.serviceAnnotations,
    ...(slot.startsWith('master') ? spec.masterServiceAnnotations : spec.replicaServiceAnnotations),
    ...options?.annotations,
  };
  const declared = exposureOf(cluster, config, slot);
  const kept = keptFromTakeOver(live, own, declared === undefined);
  const { type, nodePort } = declared ?? { type: kept[keptLoadBalancerKey] ? 'LoadBalancer' : 'ClusterIP' };
  const idleTimeout = kept[keptIdleTimeoutKey] ?? '3600';
  const annotations =
    type === 'LoadBalancer'
      ? {
          ...kept,
          ...(idleTimeout && { [idleTimeoutKey]: idleTimeout }),
          ...own,
          [hostnameKey]: dnsNames(cluster, config, slot),
        }
      : own;
  const portName = slot.endsWith('Pooler') ? name : 'postgresql';
  const metadata = childMetadata(cluster, config, { name, annotations });
  return {
    metadata: { ...metadata, labels: { ...options?.labels, ...shape.labels } },
    spec: {
      type,
      selector,
      ports: [
        { name: portName, port: servicePort(cluster, slot), targetPort: postgresPort, protocol: 'TCP', nodePort },
      ],
      ...(type !== 'ClusterIP' && { externalTrafficPolicy: config.external_traffic_policy }),
      ...(type === 'LoadBalancer' && {
        loadBalancerClass: options?.loadBalancerClass,
        // Nobody, rather than everybody, until the manifest says who.
        loadBalancerSourceRanges: spec.allowedSourceRanges?.length ? spec.allowedSourceRanges : ['127.0.0.1/32'],
      }),
    },
  };
}

/** Our defaults are not Zalando's, and must not change a load balancer that is in use. */
function keptFromTakeOver(live: Live<Service> | undefined, own: Strings, typeIsOpen: boolean): Strings {
  if (live?.spec?.type !== 'LoadBalancer') return {};
  const present = live.metadata.annotations ?? {};
  const takingOver = !present[childMarkers.applied];
  // A timeout that the manifest or the configuration sets is theirs to remove.
  const timeoutNow = idleTimeoutKey in own ? '' : (present[idleTimeoutKey] ?? '');
  const idleTimeout = takingOver ? timeoutNow : present[keptIdleTimeoutKey];
  return {
    ...(typeIsOpen && (takingOver || present[keptLoadBalancerKey]) && { [keptLoadBalancerKey]: 'true' }),
    ...(idleTimeout !== undefined && { [keptIdleTimeoutKey]: idleTimeout }),
  };
}
