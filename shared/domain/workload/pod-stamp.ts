import type { Live, Pod } from '../../contract/objects.ts';
import { digest } from '../digest.ts';
import { aspectsOf, runtimeEnv } from './aspects.ts';
import { type PodTemplate, postgresContainer, postgresOf } from './names.ts';

/**
 * An annotation of the pod template, which each pod inherits: a digest per aspect. A pod is outdated when its stamp
 * differs from the wanted one. That needs no memory of a roll, and is blind to what admission webhooks do to pods.
 */
export const stampMark = 'pgherd.io/made-from';

/** Zalando's operator marks the pods of a roll with this, and people use it to ask for a new pod. */
const rollFlag = 'zalando-postgres-operator-rolling-update-required';

/** `kubectl rollout restart` sets this on the template. */
const rolloutMark = 'kubectl.kubernetes.io/restartedAt';

const systemRoles = ['superuser', 'replication'] as const;

/** For each password that a pod reads at its start, a value that changes with it. */
export type PasswordChanges = Partial<Record<(typeof systemRoles)[number], string>>;

type Aspect = keyof ReturnType<typeof aspectsOf> | keyof PasswordChanges;
export type Stamp = Partial<Record<Aspect, string>>;

/** The aspects for which Zalando's operator replaces pods. In any other, its pods may differ from its template. */
const rolledByZalando: Aspect[] = [
  'containers',
  'image',
  'environment',
  'resources',
  'ports',
  'probes',
  'mounts',
  'security',
  'account',
  'placement',
  'grace',
];

const descriptions: Record<Aspect, string> = {
  containers: 'the list of containers',
  image: 'the image',
  environment: 'the environment',
  resources: 'the resources',
  ports: 'the ports',
  probes: 'the probes',
  mounts: 'the volume mounts',
  security: 'the security context',
  account: 'the service account',
  placement: 'the affinity, spread or priority',
  grace: 'the termination grace period',
  scheduling: 'the tolerations or scheduler',
  volumes: 'the volumes',
  commands: "a container's command or options",
  bootstrap: 'the bootstrap settings',
  superuser: "the superuser's password",
  replication: 'the replication password',
};

export function stampOf(template: PodTemplate): Stamp {
  return Object.fromEntries(
    Object.entries(aspectsOf(template)).map(([name, content]) => [name, digest(content).slice(0, 8)]),
  );
}

/** A Secret that is missing, or has lost its annotation, tells nothing new. */
export function passwordStamp(changes: PasswordChanges, existing: PodTemplate | undefined): Stamp {
  const earlier = readStamp(existing);
  const times = systemRoles.map((role) => [role, changes[role] ?? earlier?.[role]]);
  return Object.fromEntries(times.filter(([, time]) => time));
}

export function formatStamp(stamp: Stamp): string {
  return new URLSearchParams(stamp).toString();
}

export function readStamp(object: PodTemplate | undefined): Stamp | undefined {
  const text = object?.metadata?.annotations?.[stampMark];
  return text === undefined ? undefined : Object.fromEntries(new URLSearchParams(text));
}

export interface Templates {
  wanted: PodTemplate;
  live: PodTemplate | undefined;
}

/** The stamp for a pod that has none. It counts as up to date exactly where Zalando's operator would count it so. */
export function adoptedStamp(pod: Live<Pod>, { wanted, live }: Templates): Stamp {
  const madeFrom = structuredClone(live ?? wanted);
  const postgres = postgresOf(madeFrom);
  // A lazy upgrade leaves the pod behind its template.
  if (postgres) postgres.image = postgresOf(pod)?.image;
  const found = stampOf(madeFrom);
  // Zalando's operator compares limits only where there are requests.
  const compared = rolledByZalando.filter((aspect) => aspect !== 'resources' || [madeFrom, wanted].some(hasRequests));

  const stamp = { ...readStamp(wanted) };
  for (const aspect of compared) {
    if (found[aspect]) stamp[aspect] = found[aspect];
    else delete stamp[aspect];
  }
  const born = Date.parse(pod.metadata.creationTimestamp ?? '');
  for (const role of systemRoles) {
    const changedAt = /^\d{4}-[\d-]+T[\d:.]+Z/.exec(stamp[role] ?? '')?.[0];
    if (changedAt && Date.parse(changedAt) > born) delete stamp[role];
  }
  return stamp;
}

function hasRequests(template: PodTemplate): boolean {
  return template.spec?.containers.some(({ resources }) => Object.keys(resources?.requests ?? {}).length > 0) ?? false;
}

export interface Judgement extends Templates {
  lazyImage: boolean;
  /** The pod serves nobody, so even changes that could wait are worth a new one. */
  idle: boolean;
}

/** Why a stamped pod must be replaced, worded to follow "because". Undefined if it need not be. */
export function whyOutdated(pod: Live<Pod>, judgement: Judgement): string | undefined {
  const changed = changedAspects(pod, judgement);
  // A container that comes or goes changes most other aspects with it.
  if (changed.includes('containers')) return `${descriptions.containers} changed`;
  if (changed.length > 0) {
    const parts = changed.map(
      (aspect) => descriptions[aspect] + (aspect === 'environment' ? variables(pod, judgement) : ''),
    );
    return `${new Intl.ListFormat('en').format(parts)} changed`;
  }

  const annotations = pod.metadata.annotations ?? {};
  if (annotations[rollFlag] === 'true') return `the pod has the annotation ${rollFlag}`;
  const rollout = judgement.live?.metadata?.annotations?.[rolloutMark];
  return rollout && rollout !== annotations[rolloutMark] ? 'a rollout restart was asked for' : undefined;
}

function changedAspects(pod: Live<Pod>, { wanted, lazyImage, idle }: Judgement): Aspect[] {
  const [present, target] = [readStamp(pod), readStamp(wanted)];
  const canWait = (aspect: Aspect) => !idle && (aspect === 'bootstrap' || (aspect === 'image' && lazyImage));
  const aspects = Object.keys(descriptions) as Aspect[];
  return aspects.filter((aspect) => present?.[aspect] !== target?.[aspect] && !canWait(aspect));
}

/** Names the variables that differ, never their values. One that only the pod has came from a webhook. */
function variables(pod: Live<Pod>, { wanted, live }: Templates): string {
  const envOf = (template: PodTemplate | undefined) => runtimeEnv(postgresOf(template) ?? { name: postgresContainer });
  const [present, target] = [envOf(pod), envOf(wanted)];
  const names = Object.keys({ ...target, ...envOf(live) });
  const differing = names.filter((name) => digest(present[name]) !== digest(target[name]));
  return differing.length > 0 ? ` (${differing.join(', ')})` : '';
}
