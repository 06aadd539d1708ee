import { z } from 'zod';
import { cidr, count, textMap } from '../values.ts';

const loadBalancer = (service: string) =>
  z.boolean().optional().describe(`Make the ${service} Service a load balancer. Overrides the configuration.`);

const nodePortSwitch = (service: string) =>
  z.boolean().optional().describe(`Give the ${service} Service a node port in place of a load balancer.`);

const nodePort = (service: string) =>
  count.max(65535).optional().describe(`The ${service} Service's node port. With none or 0, Kubernetes picks one.`);

export const serviceAnnotations = textMap.optional().describe('Annotations for every Service.');

export const serviceFields = {
  enableMasterLoadBalancer: loadBalancer('master'),
  enableReplicaLoadBalancer: loadBalancer('replica'),
  enableMasterPoolerLoadBalancer: loadBalancer('master pooler'),
  enableReplicaPoolerLoadBalancer: loadBalancer('replica pooler'),
  enableMasterNodePort: nodePortSwitch('master'),
  enableReplicaNodePort: nodePortSwitch('replica'),
  enableMasterPoolerNodePort: nodePortSwitch('master pooler'),
  enableReplicaPoolerNodePort: nodePortSwitch('replica pooler'),
  masterNodePort: nodePort('master'),
  replicaNodePort: nodePort('replica'),
  masterPoolerNodePort: nodePort('master pooler'),
  replicaPoolerNodePort: nodePort('replica pooler'),
  allowedSourceRanges: z.array(cidr).optional().describe('Who may reach the load balancers. Without any, nobody.'),
  serviceAnnotations,
  masterServiceAnnotations: textMap.optional().describe('Annotations for the master Services. These win.'),
  replicaServiceAnnotations: textMap.optional().describe('Annotations for the replica Services. These win.'),
};
