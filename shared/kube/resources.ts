import type * as objects from '../contract/objects.ts';

/** Where a kind lives in the API, and the type of its objects. */
export interface Resource<T extends objects.KubeObject = objects.KubeObject> {
  apiVersion: string;
  kind: string;
  plural: string;
  /** Never set: it only carries the type. */
  object?: T;
}

export function resource<T extends objects.KubeObject>(apiVersion: string, kind: string, plural?: string): Resource<T> {
  return { apiVersion, kind, plural: plural ?? `${kind.toLowerCase()}s` };
}

export const resources = {
  postgresql: resource<objects.Unparsed>('acid.zalan.do/v1', 'postgresql'),
  ExternalPostgres: resource<objects.Unparsed>('pgherd.io/v1alpha1', 'ExternalPostgres', 'externalpostgreses'),
  OperatorConfiguration: resource<objects.Unparsed>('acid.zalan.do/v1', 'OperatorConfiguration'),
  PostgresTeam: resource<objects.Unparsed>('acid.zalan.do/v1', 'PostgresTeam'),
  FabricEventStream: resource<objects.Unparsed>('zalando.org/v1', 'FabricEventStream'),
  ConfigMap: resource<objects.ConfigMap>('v1', 'ConfigMap'),
  CronJob: resource<objects.CronJob>('batch/v1', 'CronJob'),
  CustomResourceDefinition: resource<objects.Unparsed>('apiextensions.k8s.io/v1', 'CustomResourceDefinition'),
  Deployment: resource<objects.Deployment>('apps/v1', 'Deployment'),
  Endpoints: resource<objects.Endpoints>('v1', 'Endpoints', 'endpoints'),
  EndpointSlice: resource<objects.EndpointSlice>('discovery.k8s.io/v1', 'EndpointSlice'),
  Event: resource<objects.KubeEvent>('v1', 'Event'),
  Job: resource<objects.BatchJob>('batch/v1', 'Job'),
  Lease: resource<objects.Lease>('coordination.k8s.io/v1', 'Lease'),
  Namespace: resource<objects.Namespace>('v1', 'Namespace'),
  Node: resource<objects.Node>('v1', 'Node'),
  PersistentVolumeClaim: resource<objects.PersistentVolumeClaim>('v1', 'PersistentVolumeClaim'),
  Pod: resource<objects.Pod>('v1', 'Pod'),
  PodDisruptionBudget: resource<objects.PodDisruptionBudget>('policy/v1', 'PodDisruptionBudget'),
  RoleBinding: resource<objects.RoleBinding>('rbac.authorization.k8s.io/v1', 'RoleBinding'),
  Secret: resource<objects.Secret>('v1', 'Secret'),
  Service: resource<objects.Service>('v1', 'Service'),
  ServiceAccount: resource<objects.ServiceAccount>('v1', 'ServiceAccount'),
  StatefulSet: resource<objects.StatefulSet>('apps/v1', 'StatefulSet'),
};

/** Names an object. One without a namespace is cluster-wide. */
export interface ObjectKey {
  namespace?: string;
  name: string;
}

export function pathOf({ apiVersion, plural }: Resource, { namespace, name }: Partial<ObjectKey> = {}): string {
  const segments = [...(namespace ? ['namespaces', namespace] : []), plural, ...(name === undefined ? [] : [name])];
  // These would address the collection or its parent instead of an object.
  if (segments.some((segment) => /^\.{0,2}$/.test(segment))) throw new Error(`"${name}" cannot name an object`);
  return `/${apiVersion === 'v1' ? 'api' : 'apis'}/${apiVersion}/${segments.map(encodeURIComponent).join('/')}`;
}
