import { z } from 'zod';
import { text } from '../values.ts';
import { companionFields } from './companions.ts';
import { podAdditions } from './pod-additions.ts';
import { podFields } from './pods.ts';
import { roleFields } from './roles.ts';
import { serverFields } from './server.ts';
import { serviceAdditions } from './service-additions.ts';
import { serviceFields } from './services.ts';

export const managedSpecSchema = z.object({
  teamId: text.describe('Team that owns the cluster. It becomes the `team` label.'),
  ...serverFields,
  ...roleFields,
  ...podFields,
  ...podAdditions,
  ...serviceFields,
  ...serviceAdditions,
  ...companionFields,
});

export type ManagedSpec = z.output<typeof managedSpecSchema>;

/** Names from version 1 of Zalando's operator, and the fields that they stand for. */
export const retiredFields = {
  init_containers: 'initContainers',
  pod_priority_class_name: 'podPriorityClassName',
  useLoadBalancer: 'enableMasterLoadBalancer',
  replicaLoadBalancer: 'enableReplicaLoadBalancer',
} as const satisfies Record<string, keyof ManagedSpec>;
