import { z } from 'zod';
import { port, text, textMap } from '../values.ts';

const serviceOptions = z.object({
  labels: textMap.optional().describe("Labels for this Service. pgherd's own win."),
  annotations: textMap.optional().describe('Annotations for this Service. These win over the other fields.'),
  port: port.optional().describe('The port that clients connect to, by default 5432.'),
  loadBalancerClass: text
    .optional()
    .describe('Class of its load balancer. Kubernetes cannot change it on one that exists.'),
});

/** pgherd's own fields for the Services of a `postgresql`. */
export const serviceAdditions = {
  services: z
    .object({
      master: serviceOptions.optional().describe("The primary's Service."),
      replica: serviceOptions.optional().describe("The replicas' Service."),
      masterPooler: serviceOptions.optional().describe("The Service of the primary's pooler."),
      replicaPooler: serviceOptions.optional().describe("The Service of the replicas' pooler."),
    })
    .optional()
    .describe('Settings for single Services.'),
};
