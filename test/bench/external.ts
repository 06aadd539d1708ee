import { resources } from '../../shared/kube/resources.ts';
import { Logins } from './logins.ts';

export const secretSuffix = (name) => `${name}.credentials.externalpostgres.pgherd.io`;

/** An ExternalPostgres for the stack's own server, which pgherd reaches at `port`. */
export async function createExternal(stack, name, port, spec = {}) {
  const { kube, namespace } = stack;
  const server = { host: '127.0.0.1', port, sslMode: 'disable', adminSecret: 'admin' };
  await kube.create(resources.ExternalPostgres, { metadata: { namespace, name }, spec: { server, ...spec } });
  return (patch) => kube.patch(resources.ExternalPostgres, { namespace, name }, patch);
}

export const externalLogins = (stack, judge, name, { host, port }) =>
  new Logins(stack, judge, { secretSuffix: secretSuffix(name), host, port });
