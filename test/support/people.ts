import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { request } from 'undici';
import { withToken } from '../../shared/kube/reviews.ts';
import { eventually } from './eventually.ts';
import type { Herd } from './herd.ts';

export const onManifests = (...verbs: string[]) => ({
  apiGroups: ['acid.zalan.do', 'pgherd.io'],
  resources: ['postgresqls', 'externalpostgreses'],
  verbs,
});

async function isAllowed({ kube }: Herd, user: string, namespace: string, { apiGroups, resources, verbs }) {
  const resourceAttributes = {
    namespace: namespace === '*' ? undefined : namespace,
    group: apiGroups[0],
    resource: resources[0],
    verb: verbs[0],
  };
  const path = '/apis/authorization.k8s.io/v1/subjectaccessreviews';
  const { status } = await kube.request({ method: 'POST', path, body: { spec: { user, resourceAttributes } } });
  return status.allowed;
}

/** A service account with RBAC rules by namespace, where `*` is the whole cluster. */
export async function createPerson(herd: Herd, name: string, grants: Record<string, object[]> = {}) {
  const account = { kind: 'ServiceAccount', name, namespace: herd.namespace };
  const roleName = `${herd.namespace}-${name}`;
  const items = Object.entries(grants).flatMap(([namespace, rules]) => {
    const kind = namespace === '*' ? 'ClusterRole' : 'Role';
    const head = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { name: roleName, namespace } };
    const roleRef = { apiGroup: 'rbac.authorization.k8s.io', kind, name: roleName };
    return [
      { ...head, kind, rules },
      { ...head, kind: `${kind}Binding`, roleRef, subjects: [account] },
    ];
  });
  const create = (object, namespace) => {
    const root = object.apiVersion === 'v1' ? '/api/v1' : `/apis/${object.apiVersion}`;
    const path = `${root}${namespace === '*' ? '' : `/namespaces/${namespace}`}/${object.kind.toLowerCase()}s`;
    return herd.kube.request({ method: 'POST', path, body: object });
  };
  await create({ apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name } }, herd.namespace);
  for (const item of items) await create(item, item.metadata.namespace);
  const user = `system:serviceaccount:${herd.namespace}:${name}`;
  // The authorizer learns of a binding through a watch.
  for (const [namespace, [rule]] of Object.entries(grants))
    await eventually(() => isAllowed(herd, user, namespace, rule));

  const path = `/api/v1/namespaces/${herd.namespace}/serviceaccounts/${name}/token`;
  const { token } = (
    await herd.kube.request<{ status: { token: string } }>({
      method: 'POST',
      path,
      body: { spec: { expirationSeconds: 86_400 } },
    })
  ).status;
  const kubeconfig = join(herd.dir, `${name}.kubeconfig`);
  const config = withToken(herd.kube.kubeConfig, token);
  config.contexts = config.contexts.map((context) => ({ ...context, namespace: herd.namespace }));
  writeFileSync(kubeconfig, config.exportConfig());
  return { user, token, kubeconfig };
}

interface Call {
  token?: string;
  method?: 'GET' | 'POST' | 'DELETE';
  headers?: Record<string, string>;
  body?: object;
}

/** Unlike `fetch`, it sends any header as given. */
export async function callHttp(url: string, { token, headers, body, method = body ? 'POST' : 'GET' }: Call = {}) {
  const response = await request(url, {
    method,
    body: body && JSON.stringify(body),
    headers: {
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body && { 'content-type': 'application/json' }),
      ...headers,
    },
  });
  const text = await response.body.text();
  const json = String(response.headers['content-type']).includes('json') ? JSON.parse(text) : undefined;
  return { status: response.statusCode, headers: response.headers, text, json };
}
