import type { Cluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import type { RoleDefinition } from './model.ts';

/** The roles of one prepared database or schema. */
export interface PreparedRoles {
  owner: string;
  reader: string;
  writer: string;
  /** Their logins, under `defaultUsers`. */
  users?: { owner: string; reader: string; writer: string };
}

export interface PreparedDatabase {
  name: string;
  roles: PreparedRoles;
  /** A schema has no roles of its own under `defaultRoles: false`. */
  schemas: { name: string; roles?: PreparedRoles }[];
  secretNamespace?: string;
}

function rolesOf(prefix: string, withUsers: boolean | undefined): PreparedRoles {
  const named = (suffix: string) => ({
    owner: `${prefix}_owner${suffix}`,
    reader: `${prefix}_reader${suffix}`,
    writer: `${prefix}_writer${suffix}`,
  });
  return { ...named(''), users: withUsers ? named('_user') : undefined };
}

/** `spec.preparedDatabases` with its defaults: an empty map means one database, and no schemas mean `data`. */
export function preparedDatabases({ name: clusterName, spec }: Cluster): PreparedDatabase[] {
  if (!spec.preparedDatabases) return [];
  const declared = Object.entries(spec.preparedDatabases);
  if (declared.length === 0) {
    const name = clusterName.replaceAll('-', '_');
    return [{ name, roles: rolesOf(name, false), schemas: [{ name: 'data', roles: rolesOf(`${name}_data`, false) }] }];
  }
  return declared.map(([name, database]) => {
    const schemas = Object.entries(database.schemas ?? {}).map(([schema, { defaultRoles, defaultUsers }]) => ({
      name: schema,
      roles: defaultRoles === false ? undefined : rolesOf(`${name}_${schema}`, defaultUsers),
    }));
    return {
      name,
      roles: rolesOf(name, database.defaultUsers),
      schemas: schemas.length > 0 ? schemas : [{ name: 'data', roles: rolesOf(`${name}_data`, false) }],
      secretNamespace: database.secretNamespace || undefined,
    };
  });
}

export function preparedDefinitions(cluster: Cluster, config: Config): RoleDefinition[] {
  return preparedDatabases(cluster).flatMap((database) => {
    const namespace = config.enable_cross_namespace_secret ? database.secretNamespace : undefined;

    function define(roles: PreparedRoles, ownerAdmin: string | undefined, schemas: string[]): RoleDefinition[] {
      const path = ['$user', ...schemas].map((schema) => `"${schema.replaceAll('"', '""')}"`).join(', ');
      return (['owner', 'reader', 'writer'] as const).flatMap((level) => {
        const group: RoleDefinition = {
          name: roles[level],
          origin: 'prepared',
          path: ['spec', 'preparedDatabases', database.name],
          flags: ['nologin'],
          memberOf: level === 'writer' ? [roles.reader] : [],
          admin: level === 'owner' ? ownerAdmin : roles.owner,
          settings: { search_path: path },
          isOwner: level === 'owner',
          databases: [database.name],
        };
        if (!roles.users) return [group];
        return [
          group,
          { ...group, name: roles.users[level], flags: [], memberOf: [group.name], secret: { namespace } },
        ];
      });
    }

    const schemaNames = database.schemas.map(({ name }) => name);
    return [
      // Spilo has a role `admin`. On another server, a role of that name could be anybody's.
      ...define(database.roles, cluster.kind === 'postgresql' ? 'admin' : undefined, schemaNames),
      ...database.schemas.flatMap(({ name, roles }) => (roles ? define(roles, database.roles.owner, [name]) : [])),
    ];
  });
}
