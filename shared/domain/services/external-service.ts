import { isIP } from 'node:net';
import type { ExternalCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import type { Desired, EndpointSlice, Service } from '../../contract/objects.ts';
import { addressRefusal } from '../allowed-hosts.ts';
import { childMetadata } from '../child-metadata.ts';

const portName = 'postgresql';

/** A name in the cluster for an outside server: an alias for a host name, a Service without selector for an address. */
export function externalService(cluster: ExternalCluster, config: Config): Desired<Service> {
  const { host, port } = cluster.spec.server;
  const annotations = { ...config.custom_service_annotations, ...cluster.spec.serviceAnnotations };
  return {
    metadata: childMetadata(cluster, config, { name: cluster.name, annotations }),
    spec: {
      ...(isIP(host) ? { type: 'ClusterIP' } : { type: 'ExternalName', externalName: host.toLowerCase() }),
      ports: [{ name: portName, port, targetPort: port, protocol: 'TCP' }],
    },
  };
}

/** Undefined for a host name, for an address that is not allowed, and for a loopback one, which Kubernetes refuses. */
export function externalEndpoints(cluster: ExternalCluster, config: Config): Desired<EndpointSlice> | undefined {
  const { host, port } = cluster.spec.server;
  if (!isIP(host) || host.startsWith('127.') || host === '::1') return undefined;
  if (addressRefusal(host, host, config.external_allowed_hosts)) return undefined;
  const labels = { 'kubernetes.io/service-name': cluster.name, 'endpointslice.kubernetes.io/managed-by': 'pgherd.io' };
  return {
    metadata: childMetadata(cluster, config, { name: cluster.name, labels }),
    addressType: `IPv${isIP(host)}`,
    endpoints: [{ addresses: [host], conditions: { ready: true } }],
    ports: [{ name: portName, port, protocol: 'TCP' }],
  };
}
