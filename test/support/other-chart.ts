import { resources } from '../../shared/kube/resources.ts';
import type { Herd } from './herd.ts';

/** A CRD that keeps none of our fields and a role for Endpoints alone, as an older operator's chart leaves them. */
export async function leaveAnotherChartsDefinitions({ kube, kubectl }: Herd) {
  const schema = { type: 'object', properties: { spec: { type: 'object' } } };
  await kube.patch(resources.CustomResourceDefinition, { name: 'postgresqls.acid.zalan.do' }, [
    { op: 'replace', path: '/spec/versions/0/schema/openAPIV3Schema', value: schema },
  ]);
  const role = {
    metadata: { annotations: { 'meta.helm.sh/release-name': 'postgres-operator' } },
    rules: [{ apiGroups: [''], resources: ['endpoints'], verbs: ['get'] }],
  };
  await kubectl(['patch', 'clusterrole', 'postgres-pod', '--type=merge', '--patch', JSON.stringify(role)]);
}
