import { z } from 'zod';
import { apiVersions } from './cluster.ts';
import { groups } from './config/schema.ts';
import { type CrdSchema, crdSchema, keepUnknown } from './crd-schema.ts';
import { externalSpecSchema } from './manifest/external.ts';
import { managedSpecSchema } from './manifest/managed.ts';
import { mapValues, outlineOf } from './outline.ts';
import { teamSpecSchema } from './team.ts';

type Column = { name: string; type: string; jsonPath: string; priority?: number };

type Definition = {
  apiVersion: string;
  kind: string;
  plural: string;
  shortName: string;
  description: string;
  /** The one top-level field that users write. */
  content: { field: string; schema: z.ZodType };
  status?: CrdSchema;
  columns: Column[];
};

const column = (name: string, jsonPath: string, type = 'string'): Column => ({ name, type, jsonPath });
const wide = (shown: Column): Column => ({ ...shown, priority: 1 });

const ready = (field: string) => `.status.conditions[?(@.type=="Ready")].${field}`;
const age = column('Age', '.metadata.creationTimestamp', 'date');
const readiness = [
  column('Ready', ready('status')),
  column('Reason', ready('reason')),
  wide(column('Message', ready('message'))),
];

/**
 * Only pgherd writes status, so the API server need not check it at every write.
 * The defaults make a new manifest read as not yet reconciled. Zalando's CRD prunes `observedGeneration`,
 * so a manifest without it shows that the installed CRD is not this one.
 */
const clusterStatus: CrdSchema = {
  type: 'object',
  ...keepUnknown,
  default: { observedGeneration: -1 },
  properties: { observedGeneration: { type: 'integer', default: -1 } },
};

function configurationSchema(): z.ZodType {
  const { general, ...nested } = groups;
  return z.object({ ...general, ...mapValues<z.ZodRawShape, z.ZodType>(nested, (keys) => z.object(keys).optional()) });
}

const definitions = (): Definition[] => [
  {
    apiVersion: apiVersions.postgresql,
    kind: 'postgresql',
    plural: 'postgresqls',
    shortName: 'pg',
    description: 'A PostgreSQL cluster that pgherd runs.',
    content: { field: 'spec', schema: managedSpecSchema },
    status: clusterStatus,
    columns: [
      column('Team', '.spec.teamId'),
      column('Version', '.spec.postgresql.version'),
      column('Pods', '.spec.numberOfInstances', 'integer'),
      column('Volume', '.spec.volume.size'),
      wide(column('CPU-Request', '.spec.resources.requests.cpu')),
      wide(column('Memory-Request', '.spec.resources.requests.memory')),
      column('Status', '.status.PostgresClusterStatus'),
      ...readiness,
      age,
    ],
  },
  {
    apiVersion: apiVersions.ExternalPostgres,
    kind: 'ExternalPostgres',
    plural: 'externalpostgreses',
    shortName: 'extpg',
    description: 'Roles, databases and credentials on a PostgreSQL server that pgherd does not run.',
    content: { field: 'spec', schema: externalSpecSchema },
    status: clusterStatus,
    columns: [column('Host', '.spec.server.host'), ...readiness, age],
  },
  {
    apiVersion: apiVersions.postgresql,
    kind: 'OperatorConfiguration',
    plural: 'operatorconfigurations',
    shortName: 'opconfig',
    description: 'The configuration of pgherd.',
    content: { field: 'configuration', schema: configurationSchema() },
    columns: [
      column('Image', '.configuration.docker_image'),
      column('Cluster-Label', '.configuration.kubernetes.cluster_name_label'),
      column('Service-Account', '.configuration.kubernetes.pod_service_account_name'),
      column('Min-Instances', '.configuration.min_instances', 'integer'),
      age,
    ],
  },
  {
    apiVersion: apiVersions.postgresql,
    kind: 'PostgresTeam',
    plural: 'postgresteams',
    shortName: 'pgteam',
    description: "Further people and teams who get roles in a team's clusters.",
    content: { field: 'spec', schema: teamSpecSchema },
    columns: [age],
  },
];

function crd({ apiVersion, kind, plural, shortName, description, content, status, columns }: Definition) {
  const [group = '', version = ''] = apiVersion.split('/');
  const openAPIV3Schema = {
    description,
    type: 'object',
    required: [content.field],
    properties: {
      [content.field]: crdSchema(outlineOf(content.schema)),
      status: status ?? { type: 'object', ...keepUnknown },
    },
  };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: {
        kind,
        listKind: `${kind}List`,
        plural,
        singular: kind.toLowerCase(),
        shortNames: [shortName],
        categories: ['all'],
      },
      versions: [
        {
          name: version,
          served: true,
          storage: true,
          subresources: { status: {} },
          additionalPrinterColumns: columns,
          schema: { openAPIV3Schema },
        },
      ],
    },
  };
}

export type Crd = ReturnType<typeof crd>;

export function crds(): Crd[] {
  return definitions().map(crd);
}
