// Kubernetes objects inside a manifest. They pass through whole: the API server judges them once they are in a pod.
import type {
  V1Container,
  V1EnvFromSource,
  V1EnvVar,
  V1LabelSelector,
  V1NodeAffinity,
  V1Probe,
  V1Toleration,
  V1TopologySpreadConstraint,
  V1Volume,
} from '@kubernetes/client-node';
import { z } from 'zod';
import { quantity, text, textList, textMap } from './values.ts';

/** `shape` names only the fields that need checking or normalising. */
function embedded<Type>(title: string, shape: z.ZodRawShape = {}): z.ZodType<Type> {
  return z.looseObject(shape).meta({ title, embedded: true }) as z.ZodType as z.ZodType<Type>;
}

export const envVar = embedded<V1EnvVar>('EnvVar', { name: text, value: text.optional() });
export const envFromSource = embedded<V1EnvFromSource>('EnvFromSource');
export const probe = embedded<V1Probe>('Probe');
export const nodeAffinity = embedded<V1NodeAffinity>('NodeAffinity');
export const toleration = embedded<V1Toleration>('Toleration', { value: text.optional() });
export const spreadConstraint = embedded<V1TopologySpreadConstraint>('TopologySpreadConstraint');
export const labelSelector = embedded<V1LabelSelector>('LabelSelector', { matchLabels: textMap.optional() });
export const volumeSource = embedded<Omit<V1Volume, 'name'>>('VolumeSource');

const quantities = z.record(z.string(), quantity).optional();

const containerShape = {
  command: textList.optional(),
  args: textList.optional(),
  env: z.array(envVar).optional(),
  resources: z.looseObject({ requests: quantities, limits: quantities }).optional(),
};

export const container = embedded<V1Container>('Container', { name: text, ...containerShape });

/** A manifest's sidecar may leave out its name. */
export type Sidecar = Omit<V1Container, 'name'> & { name?: string };
export const sidecar = embedded<Sidecar>('Container', { name: text.optional(), ...containerShape });
