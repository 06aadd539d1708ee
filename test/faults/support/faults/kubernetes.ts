import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { resource, resources } from '../../../../shared/kube/resources.ts';
import type { Call } from '../kube-proxy.ts';
import type { Random } from '../random.ts';
import type { Fault } from './fault.ts';

const target = 'Kubernetes';
const quotas = resource('v1', 'ResourceQuota');

function answering(name: string, code: number, applies: (call: Call, random: Random) => boolean): Fault {
  return {
    name,
    target,
    async inflict({ kubeProxy }, { lasting, random }) {
      const dice = random.fork();
      const stop = kubeProxy.intercept((call) => (applies(call, dice) ? code : undefined));
      kubeProxy.cutWatches();
      await lasting();
      stop();
    },
  };
}

function network(name: string, failure: 'stall' | 'blackHole'): Fault {
  return {
    name,
    target,
    async inflict({ networks }, { lasting }) {
      const heal = networks.kubernetes[failure]();
      await lasting();
      heal();
    },
  };
}

export const kubernetesFaults: Fault[] = [
  {
    name: 'API server killed',
    target,
    fits: (stack) => stack.kubernetes !== undefined,
    inflict: ({ kubernetes }) => kubernetes.apiServer.restart(),
  },
  network('API server stalled', 'stall'),
  network('API connections black-holed', 'blackHole'),
  answering('API server answers 429', 429, () => true),
  answering('API server answers 410', 410, ({ isWatch }) => isWatch),
  answering('API server answers 500 to a third', 500, (_call, random) => random.below(3) === 0),
  {
    name: 'token rotated',
    target,
    async inflict(stack) {
      const old = `Bearer ${readFileSync(join(stack.dir, 'token'), 'utf8')}`;
      const path = `/api/v1/namespaces/${stack.namespace}/serviceaccounts/pgherd/token`;
      const body = { spec: { expirationSeconds: 86_400 } };
      stack.writeToken((await stack.kube.request({ method: 'POST', path, body })).status.token);
      stack.kubeProxy.intercept(({ authorization }) => (authorization === old ? 401 : undefined));
      stack.kubeProxy.cutWatches();
    },
  },
  {
    name: 'RBAC withdrawn',
    target,
    async inflict({ kube, kubeProxy, namespace }, { lasting }) {
      const key = { namespace, name: `${namespace}-pgherd` };
      const { subjects } = await kube.get(resources.RoleBinding, key);
      await kube.patch(resources.RoleBinding, key, { subjects: [] });
      kubeProxy.cutWatches();
      await lasting();
      await kube.patch(resources.RoleBinding, key, { subjects });
    },
  },
  {
    name: 'quota exhausted',
    target,
    async inflict({ kube, namespace }, { lasting }) {
      const hard = { secrets: '0', services: '0' };
      const quota = await kube.create(quotas, { metadata: { namespace, name: 'exhausted' }, spec: { hard } });
      // No controller runs here to count.
      await kube.replace(quotas, { ...quota, status: { hard, used: hard } }, { subresource: 'status' });
      await lasting();
      await kube.delete(quotas, quota.metadata);
    },
  },
];
