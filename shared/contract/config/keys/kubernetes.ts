import { z } from 'zod';
import { probe } from '../../embedded.ts';
import { text } from '../../values.ts';
import { accountDefinition, bindingDefinition } from '../definitions.ts';
import { duration, flag, integer, list, listOf, map, mode, namespacedName, orText, readMap } from '../values.ts';

function isPattern(written: string): boolean {
  try {
    return Boolean(new RegExp(written));
  } catch {
    return false;
  }
}

const metadata = {
  watched_namespace: text
    .optional()
    .describe("Namespaces to serve: names with commas, or `*`. By default the operator's."),
  cluster_domain: text.default('cluster.local').describe('DNS domain of the Kubernetes cluster.'),
  cluster_labels: map.default({ application: 'spilo' }).describe('Labels on every object of every cluster.'),
  cluster_name_label: text.default('cluster-name').describe("Label that holds the cluster's name."),
  pod_role_label: text.default('spilo-role').describe('Label that holds `master` or `replica`.'),
  inherited_labels: list.default([]).describe('Labels that objects take from their manifest.'),
  inherited_annotations: list.default([]).describe('Annotations that objects take from their manifest.'),
  downscaler_annotations: listOf(text.refine(isPattern, 'must be a regular expression'))
    .default([])
    .describe('Patterns of annotations that StatefulSets and Deployments take from their manifest.'),
  ignored_annotations: list.default([]).describe('Annotations that others set and that must not count as a change.'),
  custom_pod_annotations: map.default({}).describe('Annotations for every pod.'),
  enable_owner_references: flag.default(false).describe('Make the manifest the owner of its objects.'),
};

const retention = z.enum(['retain', 'delete']).default('retain');

const deletion = {
  enable_finalizers: flag.default(true).describe('Keep a deleted manifest until its objects are cleaned up.'),
  delete_annotation_date_key: text.optional().describe("Annotation that must hold today's date for a deletion."),
  delete_annotation_name_key: text.optional().describe("Annotation that must hold the cluster's name for a deletion."),
  enable_persistent_volume_claim_deletion: flag.default(true).describe('When false, volumes are never deleted.'),
  enable_secrets_deletion: flag.default(true).describe('When false, Secrets are never deleted with their cluster.'),
  persistent_volume_claim_retention_policy: orText(
    z.object({
      when_deleted: retention.describe('For a deleted cluster.'),
      when_scaled: retention.describe('For a pod that scaling removes.'),
    }),
    readMap,
  )
    .prefault({})
    .describe('What becomes of volumes.'),
};

const infrastructureRoleSource = z.object({
  secretname: namespacedName.describe('The Secret.'),
  userkey: text.optional().describe("Its key for the role's name."),
  passwordkey: text.optional().describe('Its key for the password.'),
  rolekey: text.optional().describe('Its key for a role to be a member of.'),
  defaultuservalue: text.optional().describe("The role's name, if there is no `userkey`."),
  defaultrolevalue: text.optional().describe('The role to be a member of, if there is no `rolekey`.'),
  details: text.optional().describe("Its key for the role's flags, memberships and settings, in YAML."),
  template: flag.optional().describe('The keys are numbered from 1, and each number is a role.'),
});
export type InfrastructureRoleSource = z.output<typeof infrastructureRoleSource>;

/** A ConfigMap holds one source, and Zalando's operator looks for its Secret in `default`, not in its own namespace. */
function readRoleSources(written: string): unknown[] | undefined {
  if (written === '') return [];
  const source = readMap(written);
  if (source?.secretname && !source.secretname.includes('/')) source.secretname = `default/${source.secretname}`;
  return source && [source];
}

const secrets = {
  secret_name_template: text
    .refine((template) => template.includes('{username}'), 'must contain {username}, or all users would share a Secret')
    .default('{username}.{cluster}.credentials.{tprkind}.{tprgroup}')
    .describe("Name of a user's Secret."),
  enable_cross_namespace_secret: flag.default(false).describe('Put the Secret of user `ns.name` in namespace `ns`.'),
  infrastructure_roles_secret_name: namespacedName.optional().describe('Secret with roles for every cluster.'),
  infrastructure_roles_secrets: orText(z.array(infrastructureRoleSource), readRoleSources)
    .default([])
    .describe('Further Secrets with such roles, under keys of your choice.'),
  oauth_token_secret_name: namespacedName.prefault('postgresql-operator').describe('Secret with the Teams API token.'),
};

const pods = {
  enable_init_containers: flag.default(true).describe('Allow init containers.'),
  enable_sidecars: flag.default(true).describe('Allow sidecars.'),
  share_pgsocket_with_sidecars: flag.default(false).describe("Let sidecars reach PostgreSQL's Unix socket."),
  enable_readiness_probe: flag.default(false).describe('Give database pods a readiness probe.'),
  liveness_probe: probe.optional().describe('Liveness probe of the `postgres` container.'),
  pod_environment_configmap: namespacedName
    .optional()
    .describe("ConfigMap of variables for database pods. Without a namespace, the cluster's is tried first."),
  pod_environment_secret: text
    .optional()
    .describe("Secret of variables for database pods, in each cluster's namespace."),
  pod_management_policy: z
    .enum(['ordered_ready', 'parallel'])
    .default('ordered_ready')
    .describe('Whether pods start one by one.'),
  pod_terminate_grace_period: duration.prefault('5m').describe('Time that a pod gets to shut down.'),
  pod_service_account_name: text.default('postgres-pod').describe('ServiceAccount of the pods.'),
  pod_service_account_definition: accountDefinition
    .optional()
    .describe('That ServiceAccount in full, as YAML or JSON.'),
  pod_service_account_role_binding_definition: bindingDefinition
    .optional()
    .describe('Its RoleBinding in full, as YAML or JSON.'),
  additional_pod_capabilities: list.default([]).describe('Linux capabilities for the `postgres` container.'),
  spilo_allow_privilege_escalation: flag
    .optional()
    .describe("Allow privilege escalation. Unset, it is allowed where Spilo's cron needs it, or a cluster has it."),
  spilo_privileged: flag.default(false).describe('Run the `postgres` container privileged.'),
  spilo_runasuser: integer(0).optional().describe('User id of database pods.'),
  spilo_runasgroup: integer(0).optional().describe('Group id of database pods.'),
  spilo_fsgroup: integer(0).optional().describe('Group that owns their volumes.'),
  storage_resize_mode: mode(['pvc', 'mixed', 'ebs', 'off'])
    .default('pvc')
    .describe('Volumes grow through their claims, unless this is `off`.'),
};

const scheduling = {
  pod_priority_class_name: text.optional().describe('PriorityClass of database pods.'),
  toleration: map
    .default({})
    .describe('A toleration for clusters that have none: `key`, `operator`, `value`, `effect`.'),
  enable_pod_antiaffinity: flag.default(false).describe("Keep a cluster's pods apart."),
  pod_antiaffinity_preferred_during_scheduling: flag.default(false).describe('Make that a preference, not a rule.'),
  pod_antiaffinity_topology_key: text.default('kubernetes.io/hostname').describe('Node label that says what is apart.'),
  node_readiness_label: map.default({}).describe('Labels that a node needs to run database pods.'),
  node_readiness_label_merge: z
    .enum(['AND', 'OR', 'none'])
    .default('OR')
    .describe("How those combine with a manifest's `nodeAffinity`. In an OperatorConfiguration the default is `none`."),
  master_pod_move_timeout: duration.prefault('20m').describe('How long to try moving a primary off a cordoned node.'),
  enable_pod_disruption_budget: flag.default(true).describe('Protect primaries from eviction.'),
  pdb_name_format: text.default('postgres-{cluster}-pdb').describe('Name of that PodDisruptionBudget.'),
  pdb_master_label_selector: flag.default(true).describe('The budget selects the primary alone.'),
};

export const kubernetes = { ...metadata, ...deletion, ...secrets, ...pods, ...scheduling };
