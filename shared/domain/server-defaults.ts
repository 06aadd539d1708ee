import { digest, isRecord } from './digest.ts';

/** What the API server puts in a field of this name, in the kinds that pgherd writes, when it is left out. */
const defaults: Record<string, unknown> = {
  allocateLoadBalancerNodePorts: true,
  apiVersion: 'v1',
  defaultMode: 0o644,
  dnsPolicy: 'ClusterFirst',
  failureThreshold: 3,
  internalTrafficPolicy: 'Cluster',
  periodSeconds: 10,
  progressDeadlineSeconds: 600,
  protocol: 'TCP',
  restartPolicy: 'Always',
  revisionHistoryLimit: 10,
  schedulerName: 'default-scheduler',
  scheme: 'HTTP',
  sessionAffinity: 'None',
  strategy: { type: 'RollingUpdate', rollingUpdate: { maxSurge: '25%', maxUnavailable: '25%' } },
  successThreshold: 1,
  suspend: false,
  terminationMessagePath: '/dev/termination-log',
  terminationMessagePolicy: 'File',
  timeoutSeconds: 1,
};

/**
 * Whether the field would be as it is after an apply that leaves it out. An Update, as Zalando's operator makes them,
 * owns the defaults that the server added, and giving those up changes nothing.
 */
export function comesBack(field: string, parent: Record<string, unknown>): boolean {
  const value = parent[field];
  if (value === undefined || value === null || (isRecord(value) && Object.keys(value).length === 0)) return true;
  if (field === 'serviceAccount') return value === parent.serviceAccountName;
  if (field === 'imagePullPolicy') return value === (isPinned(String(parent.image)) ? 'IfNotPresent' : 'Always');
  return Object.hasOwn(defaults, field) && digest(value) === digest(defaults[field]);
}

const isPinned = (image: string) => /:[^/]+$/.test(image) && !image.endsWith(':latest');
