import type { ManagedCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import type { ServiceSlot } from './names.ts';

export interface Exposure {
  type: 'ClusterIP' | 'NodePort' | 'LoadBalancer';
  nodePort?: number;
}

/** The manifest's fields and the configuration's keys for each Service. */
const switches = {
  master: ['enableMasterNodePort', 'masterNodePort', 'enableMasterLoadBalancer', 'master'],
  replica: ['enableReplicaNodePort', 'replicaNodePort', 'enableReplicaLoadBalancer', 'replica'],
  masterPooler: [
    'enableMasterPoolerNodePort',
    'masterPoolerNodePort',
    'enableMasterPoolerLoadBalancer',
    'master_pooler',
  ],
  replicaPooler: [
    'enableReplicaPoolerNodePort',
    'replicaPoolerNodePort',
    'enableReplicaPoolerLoadBalancer',
    'replica_pooler',
  ],
} as const;

/** Undefined where neither the manifest nor the configuration says whether there should be a load balancer. */
export function exposureOf({ spec }: ManagedCluster, config: Config, slot: ServiceSlot): Exposure | undefined {
  const [nodePortField, portField, loadBalancerField, key] = switches[slot];
  if (spec[nodePortField]) return { type: 'NodePort', nodePort: spec[portField] || undefined };
  if (spec[nodePortField] ?? config[`enable_${key}_node_port`]) return { type: 'NodePort' };
  const loadBalancer = spec[loadBalancerField] ?? config[`enable_${key}_load_balancer`];
  return loadBalancer === undefined ? undefined : { type: loadBalancer ? 'LoadBalancer' : 'ClusterIP' };
}

/** The names that external-dns gives a load balancer, separated by commas. */
export function dnsNames({ name, namespace, spec }: ManagedCluster, config: Config, slot: ServiceSlot): string {
  const role = slot.startsWith('master') ? 'master' : 'replica';
  const fill = (format: string, cluster: string) => {
    const values = { cluster, namespace, team: spec.teamId, hostedzone: config.db_hosted_zone };
    return format
      .replace(/\{(cluster|namespace|team|hostedzone)\}/g, (_, key: keyof typeof values) => values[key])
      .toLowerCase();
  };
  const format = config[`${role}_dns_name_format`];
  if (slot !== role) return fill(format, `${name}-pooler`);
  const prefix = `${spec.teamId.toLowerCase()}-`;
  const legacy = name.startsWith(prefix)
    ? [fill(config[`${role}_legacy_dns_name_format`], name.slice(prefix.length))]
    : [];
  return [fill(format, name), ...legacy].join(',');
}
