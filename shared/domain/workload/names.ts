import type * as k8s from '@kubernetes/client-node';
import type { KubeObject, Wire } from '../../contract/objects.ts';

export type Container = Wire<k8s.V1Container>;
export type EnvVar = Wire<k8s.V1EnvVar>;
export type PodSpec = Wire<k8s.V1PodSpec>;
/** A pod has this shape too. */
export type PodTemplate = Wire<k8s.V1PodTemplateSpec>;

export const postgresContainer = 'postgres';
export const dataVolume = 'pgdata';
export const dataMountPath = '/home/postgres/pgdata';

/** The number at the end of a pod's or a claim's name. */
export function ordinalOf(object: KubeObject): number {
  return Number(object.metadata?.name?.split('-').at(-1));
}

export function postgresOf(template: PodTemplate | undefined): Container | undefined {
  return template?.spec?.containers.find(({ name }) => name === postgresContainer);
}

/** A variable of the database container. */
export function envValue(template: PodTemplate | undefined, name: string): string | undefined {
  return postgresOf(template)?.env?.findLast((variable) => variable.name === name)?.value;
}
