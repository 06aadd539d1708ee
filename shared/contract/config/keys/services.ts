import { z } from 'zod';
import { text } from '../../values.ts';
import { flag, map } from '../values.ts';

const balancer = (service: string) => flag.default(false).describe(`Make ${service} Services load balancers.`);
const nodePort = (service: string) => flag.default(false).describe(`Give ${service} Services a node port.`);

export const loadBalancer = {
  /** Undefined where Zalando's operator would have assumed true: no new load balancer is made, and none is removed. */
  enable_master_load_balancer: flag
    .optional()
    .describe('Make master Services load balancers. Left out of a ConfigMap: keep those that exist, make none.'),
  enable_replica_load_balancer: balancer('replica'),
  enable_master_pooler_load_balancer: balancer('master pooler'),
  enable_replica_pooler_load_balancer: balancer('replica pooler'),
  enable_load_balancer: flag.optional().describe('Former name of `enable_master_load_balancer`.'),
  enable_master_node_port: nodePort('master'),
  enable_replica_node_port: nodePort('replica'),
  enable_master_pooler_node_port: nodePort('master pooler'),
  enable_replica_pooler_node_port: nodePort('replica pooler'),
  external_traffic_policy: z
    .enum(['Cluster', 'Local'])
    .default('Cluster')
    .describe('Traffic policy of exposed Services.'),
  custom_service_annotations: map.default({}).describe('Annotations for every Service.'),
  db_hosted_zone: text.default('db.example.com').describe('`{hostedzone}` in the DNS names.'),
  master_dns_name_format: text
    .default('{cluster}.{namespace}.{hostedzone}')
    .describe('DNS name of a master load balancer.'),
  replica_dns_name_format: text
    .default('{cluster}-repl.{namespace}.{hostedzone}')
    .describe('DNS name of a replica load balancer.'),
  master_legacy_dns_name_format: text
    .default('{cluster}.{team}.{hostedzone}')
    .describe('Second master name, for a cluster named after its team.'),
  replica_legacy_dns_name_format: text
    .default('{cluster}-repl.{team}.{hostedzone}')
    .describe('Second replica name, for such a cluster.'),
};
