import { KubeConfig } from '@kubernetes/client-node';
import { z } from 'zod';
import type { KubeClient } from './client.ts';
import type { Resource } from './resources.ts';

const userSchema = z.object({
  username: z.string(),
  uid: z.string().optional(),
  groups: z.array(z.string()).optional(),
  extra: z.record(z.string(), z.array(z.string())).optional(),
});
export type User = z.infer<typeof userSchema>;

export interface Access {
  verb: 'get' | 'list' | 'patch';
  resource: Resource;
  /** All namespaces if left out. */
  namespace?: string;
  name?: string;
}

/** The same server, with this token as the only credential: a client certificate would win over it. */
export function withToken(kubeConfig: KubeConfig, token: string): KubeConfig {
  const copy = new KubeConfig();
  const { clusters, contexts, currentContext } = kubeConfig;
  const users = kubeConfig.users.map(({ name }) => ({ name, token }));
  copy.loadFromOptions({ clusters, contexts, currentContext, users });
  return copy;
}

async function review<T>(
  kube: KubeClient,
  group: string,
  kind: string,
  spec: object | undefined,
  status: z.ZodType<T>,
) {
  const apiVersion = `${group}.k8s.io/v1`;
  const path = `/apis/${apiVersion}/${kind.toLowerCase()}s`;
  const answer = await kube.request({ method: 'POST', path, body: { apiVersion, kind, spec } });
  return z.object({ status }).parse(answer).status;
}

/** Whose token this is, if Kubernetes accepts it. */
export async function reviewToken(kube: KubeClient, token: string): Promise<User | undefined> {
  const status = z.object({ authenticated: z.boolean().default(false), user: z.unknown().optional() });
  const { authenticated, user } = await review(kube, 'authentication', 'TokenReview', { token }, status);
  return authenticated ? userSchema.parse(user) : undefined;
}

/** Whom the client's credentials stand for. Everybody may ask this. */
export async function reviewSelf(kube: KubeClient): Promise<User> {
  const status = z.object({ userInfo: userSchema });
  return (await review(kube, 'authentication', 'SelfSubjectReview', undefined, status)).userInfo;
}

/** Whether `user`, or else the client itself, has the right. */
export async function reviewAccess(kube: KubeClient, { resource, ...access }: Access, user?: User): Promise<boolean> {
  const resourceAttributes = { ...access, group: resource.apiVersion.split('/')[0], resource: resource.plural };
  const subject = user && { user: user.username, uid: user.uid, groups: user.groups, extra: user.extra };
  const kind = user ? 'SubjectAccessReview' : 'SelfSubjectAccessReview';
  const status = z.object({ allowed: z.boolean() });
  return (await review(kube, 'authorization', kind, { resourceAttributes, ...subject }, status)).allowed;
}
