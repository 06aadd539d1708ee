import { z } from 'zod';
import { clusterRefSchema } from './cluster.ts';
import { effectSchema, jobKindSchema, reconcileKinds, reportSchema } from './jobs.ts';

/** Stored beside each event. Raise it only with a reader that upgrades the older entries. */
export const eventFormat = 1;

/** A manifest appeared or was edited. */
export const manifestEventTypes = [
  'ClusterAdded',
  'UsersChanged',
  'UserOptionsChanged',
  'DatabasesChanged',
  'RotationChanged',
  'ServerChanged',
  'ServicesChanged',
  'ServiceOptionsChanged',
  'InstancesChanged',
  'PostgresChanged',
  'WorkloadChanged',
  'PodSettingsChanged',
  'PoolerChanged',
  'BackupChanged',
  'StreamsChanged',
  'AnnotationsChanged',
  'LabelsChanged',
  'OwnersChanged',
  'OtherFieldsChanged',
  'EditsMissed',
  'PauseChanged',
  'FinalizerRemoved',
  'ReconcileRequested',
  'RotationRequested',
  'SwitchoverRequested',
  'DeletionRequested',
] as const;
export type ManifestEventType = (typeof manifestEventTypes)[number];

/** Something other than pgherd changed an object that a cluster owns or depends on. */
export const observationTypes = [
  'SecretEdited',
  'ServiceDrifted',
  'AccountDrifted',
  'WorkloadDrifted',
  'PoolerObserved',
  'BackupObserved',
  'StreamDrifted',
  'PodsChanged',
  'PrimaryChanged',
  'PodEnvironmentChanged',
  'TeamsChanged',
] as const;
export type ObservationType = (typeof observationTypes)[number];

const cluster = clusterRefSchema;
/** By path. Null marks a removal. Values never enter the log, since any of them may hold a password. */
const digests = z.record(z.string(), z.string().nullable());

/** What the deletion job needs to know of a manifest that no longer exists. */
export const tombstoneSchema = z.object({ protected: z.boolean(), removeData: z.boolean() });
export type Tombstone = z.infer<typeof tombstoneSchema>;

export const eventSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.enum(manifestEventTypes),
    cluster,
    generation: z.number(),
    digests,
    /** The job kinds that have anything to do for this manifest. */
    uses: z.array(z.string()),
    /** Who asked, or else the field manager that wrote last. */
    actor: z.string().optional(),
  }),
  z.object({
    type: z.enum(observationTypes),
    cluster,
    /** Of all the objects that this type covers. */
    digest: z.string(),
    /** `<kind> <name>`. Unknown for a change that happened while nobody watched. */
    object: z.string().optional(),
    change: z.enum(['created', 'edited', 'deleted']).optional(),
    actor: z.string().optional(),
  }),
  /** Records the children as pgherd's own writes left them, so that a restart can tell drift from echo. */
  z.object({ type: z.literal('ChildrenRecorded'), cluster, digests }),
  z.object({ type: z.literal('ClusterRemoved'), cluster, tombstone: tombstoneSchema }),
  /** The manifest went to another controller, or out of the watched namespaces. */
  z.object({ type: z.literal('ClusterReleased'), cluster }),
  z.object({ type: z.literal('ConfigChanged'), digests }),
  z.object({ type: z.literal('ConfigRejected'), message: z.string() }),
  /** `pgherd replay` has replaced the latest snapshot, so whoever follows the log loads it again. */
  z.object({ type: z.literal('ProjectionsRebuilt'), actor: z.string() }),
  z.object({
    type: z.literal('JobCompleted'),
    cluster,
    job: jobKindSchema,
    /** The id of the event that led to the job, or `timer`. */
    cause: z.string(),
    priority: z.number(),
    waitedMs: z.number(),
    durationMs: z.number(),
    state: reportSchema.shape.state,
    /** Only where it differs from the job's previous one. */
    report: reportSchema.optional(),
    /** The first effects; `effectCount` counts them all. */
    effects: z.array(effectSchema),
    effectCount: z.number(),
    wake: z.array(z.enum(reconcileKinds)),
  }),
]);

export type FleetEvent = z.infer<typeof eventSchema>;
export type EventOf<Type extends FleetEvent['type']> = FleetEvent extends infer Event
  ? Event extends { type: infer Types }
    ? Type extends Types
      ? Event
      : never
    : never
  : never;
export type ManifestEvent = EventOf<ManifestEventType>;
export type ObservationEvent = EventOf<ObservationType>;

export const isManifestEvent = (event: FleetEvent): event is ManifestEvent => 'uses' in event;
export const isObservation = (event: FleetEvent): event is ObservationEvent => 'digest' in event;

export interface LogEntry {
  /** Redis' stream id: `<milliseconds>-<sequence>`. */
  id: string;
  /** Undefined where the entry is corrupt or comes from a newer release. */
  event: FleetEvent | undefined;
}

export const timeOf = (id: string) => Number.parseInt(id, 10);

export function isAfter(id: string, other: string): boolean {
  const sequenceOf = (value: string) => Number(value.slice(value.indexOf('-') + 1));
  return timeOf(id) === timeOf(other) ? sequenceOf(id) > sequenceOf(other) : timeOf(id) > timeOf(other);
}
