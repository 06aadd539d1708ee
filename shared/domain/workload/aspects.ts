import { quantityValue } from '../../contract/quantity.ts';
import { isRecord } from '../digest.ts';
import { type Container, type EnvVar, envValue, type PodTemplate, postgresContainer } from './names.ts';

/** What the API server fills in. Dropping these makes a stored template compare equal to the one that was sent. */
const serverDefaults: Record<string, unknown> = {
  apiVersion: 'v1',
  divisor: '0',
  failureThreshold: 3,
  hostPort: 0,
  initialDelaySeconds: 0,
  path: '/',
  periodSeconds: 10,
  protocol: 'TCP',
  readOnly: false,
  scheme: 'HTTP',
  successThreshold: 1,
  timeoutSeconds: 1,
};

/** Read only while a cluster is first made. The standby's host and port reach a running one through Patroni. */
const bootstrapVariable = /^(CLONE_|STANDBY_(HOST|PORT|PRIMARY_SLOT_NAME)$)/;

/** Everything about a pod that only a new pod can change, by the names that people are told. */
export function aspectsOf(template: PodTemplate) {
  const spec = template.spec ?? { containers: [] };
  const containers = [...(spec.initContainers ?? []), ...spec.containers];
  const each = (part: (container: Container) => unknown) =>
    Object.fromEntries(containers.map((container) => [container.name, part(container)]));
  const { podAntiAffinity, nodeAffinity } = spec.affinity ?? {};

  const aspects = {
    containers: containers.map(({ name }) => name),
    image: each(({ image }) => image),
    environment: each((container) => ({ env: runtimeEnv(container), envFrom: container.envFrom })),
    resources: each(({ resources }) => ({
      limits: amounts(resources?.limits),
      requests: amounts(resources?.requests),
    })),
    ports: each(({ ports }) => ports?.toSorted((a, b) => a.containerPort - b.containerPort)),
    probes: each(({ livenessProbe, readinessProbe }) => ({ livenessProbe, readinessProbe })),
    mounts: each(({ volumeMounts = [] }) => Object.fromEntries(volumeMounts.map((mount) => [mount.mountPath, mount]))),
    security: { pod: spec.securityContext, containers: each(({ securityContext }) => securityContext) },
    account: spec.serviceAccountName,
    placement: {
      nodeAffinity: sortedExpressions(nodeAffinity),
      // It selects on the pod's own labels, which are changed in place.
      podAntiAffinity: without('labelSelector', podAntiAffinity),
      spread: spec.topologySpreadConstraints,
      priority: spec.priorityClassName,
    },
    grace: spec.terminationGracePeriodSeconds,
    scheduling: { tolerations: spec.tolerations, scheduler: spec.schedulerName },
    // An empty `emptyDir` is dropped below, so each volume also keeps its name.
    volumes: spec.volumes,
    commands: each(otherFields),
    bootstrap: { env: bootstrapEnv(template), configuration: spiloConfiguration(template).bootstrap },
  };
  return (significant(aspects) ?? {}) as Partial<Record<keyof typeof aspects, unknown>>;
}

/** The variables that a running container depends on, by name. */
export function runtimeEnv({ name: container, env = [] }: Container): Record<string, unknown> {
  const isDatabase = container === postgresContainer;
  const content = ({ name, value, valueFrom }: EnvVar) =>
    isDatabase && name === 'SPILO_CONFIGURATION'
      ? { name, value: { ...parseJson(value), bootstrap: undefined } }
      : { name, value, valueFrom };
  const variables = env.filter(({ name }) => !(isDatabase && bootstrapVariable.test(name)));
  return Object.fromEntries(variables.map((variable) => [variable.name, significant(content(variable))]));
}

function bootstrapEnv(template: PodTemplate): EnvVar[] | undefined {
  const postgres = template.spec?.containers.find(({ name }) => name === postgresContainer);
  return postgres?.env?.filter(({ name }) => bootstrapVariable.test(name));
}

function spiloConfiguration(template: PodTemplate): Record<string, unknown> {
  return parseJson(envValue(template, 'SPILO_CONFIGURATION'));
}

/** A value that someone has edited into something else counts as its text. */
function parseJson(text = '{}'): Record<string, unknown> {
  try {
    return { ...JSON.parse(text) };
  } catch {
    return { text };
  }
}

function otherFields(container: Container) {
  const covered = /^(name|image|env|envFrom|resources|ports|(liveness|readiness)Probe|volumeMounts|securityContext)$/;
  return Object.fromEntries(Object.entries(container).filter(([field]) => !covered.test(field)));
}

function amounts(list: Record<string, string> = {}) {
  return Object.fromEntries(Object.entries(list).map(([name, quantity]) => [name, quantityValue(quantity)]));
}

function without(dropped: string, value: object | undefined): unknown {
  return JSON.parse(JSON.stringify(value ?? {}, (key, field) => (key === dropped ? undefined : field)));
}

/** Zalando's operator writes the expressions for `node_readiness_label` in a random order. */
function sortedExpressions(affinity: object | undefined): unknown {
  const byKey = (a: { key: string }, b: { key: string }) => (a.key < b.key ? -1 : Number(a.key > b.key));
  return JSON.parse(
    JSON.stringify(affinity ?? {}, (key, field) => (key === 'matchExpressions' ? field.toSorted(byKey) : field)),
  );
}

/** `value` without defaults and empty parts; undefined if nothing is left. */
function significant(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map(significant) : undefined;
  if (!isRecord(value)) return value === '' || value === null ? undefined : value;
  const fields = Object.entries(value)
    .filter(([key, field]) => serverDefaults[key] !== field)
    .map(([key, field]) => [key, significant(field)])
    .filter(([, field]) => field !== undefined);
  return fields.length > 0 ? Object.fromEntries(fields) : undefined;
}
