import type * as k8s from '@kubernetes/client-node';

/** A client-node model as it travels in JSON: its classes declare timestamps as `Date`, the wire has strings. */
export type Wire<T> = T extends Date ? string : T extends object ? { [K in keyof T]: Wire<T[K]> } : T;

export type Metadata = Wire<k8s.V1ObjectMeta>;
export type OwnerReference = k8s.V1OwnerReference;

export interface KubeObject {
  apiVersion?: string;
  kind?: string;
  metadata?: Metadata;
}

/** An object that a builder wants to exist. */
export type Desired<T extends KubeObject = KubeObject> = T & { metadata: { name: string; namespace: string } };

/** An object that the API server returned. */
export type Live<T extends KubeObject = KubeObject> = T & {
  metadata: { name: string; namespace: string; uid: string; resourceVersion: string };
};

/** A custom resource before zod has seen it. */
export type Unparsed = KubeObject & { spec?: unknown; status?: unknown };

export type ConfigMap = Wire<k8s.V1ConfigMap>;
export type CronJob = Wire<k8s.V1CronJob>;
export type Deployment = Wire<k8s.V1Deployment>;
export type Endpoints = Wire<k8s.V1Endpoints>;
export type EndpointSlice = Wire<k8s.V1EndpointSlice>;
export type BatchJob = Wire<k8s.V1Job>;
export type KubeEvent = Wire<k8s.CoreV1Event>;
export type Lease = Wire<k8s.V1Lease>;
export type Namespace = Wire<k8s.V1Namespace>;
export type Node = Wire<k8s.V1Node>;
export type PersistentVolumeClaim = Wire<k8s.V1PersistentVolumeClaim>;
export type Pod = Wire<k8s.V1Pod>;
export type PodDisruptionBudget = Wire<k8s.V1PodDisruptionBudget>;
export type RoleBinding = Wire<k8s.V1RoleBinding>;
export type Secret = Wire<k8s.V1Secret>;
export type Service = Wire<k8s.V1Service>;
export type ServiceAccount = Wire<k8s.V1ServiceAccount>;
export type StatefulSet = Wire<k8s.V1StatefulSet>;
