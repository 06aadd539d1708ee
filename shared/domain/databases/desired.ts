import type { Cluster, Problem } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import type { DatabaseOptions } from '../../contract/manifest/database-additions.ts';
import { pooledRoles } from '../features.ts';
import { poolerUser, streamUser } from '../roles/definitions.ts';
import { type PreparedDatabase, preparedDatabases } from '../roles/prepared.ts';
import { nameProblem } from '../sql-names.ts';

export interface DesiredExtension {
  name: string;
  /** Undefined leaves an installed extension where it is. */
  schema: string | undefined;
}

export interface DesiredDatabase {
  name: string;
  /** Where the manifest names it. */
  path: Problem['path'];
  /** From `databases`. Unlike the owner of a prepared database, it is also set on a database that exists. */
  owner: string | undefined;
  prepared: PreparedDatabase | undefined;
  extensions: DesiredExtension[];
  /** Who may connect beside the owner: those that the manifest lists, and those that its other fields imply. */
  connect: { listed: string[]; implied: string[] } | undefined;
  adopt: boolean;
  grantOnExisting: boolean;
}

/** Whether anything is to be done inside the database. If not, pgherd does not connect to it. */
export const hasContents = ({ prepared, extensions }: DesiredDatabase) =>
  prepared !== undefined || extensions.length > 0;

export function groupRolesOf(prepared: PreparedDatabase | undefined): string[] {
  const levels = prepared ? [prepared, ...prepared.schemas] : [];
  return levels.flatMap(({ roles }) => (roles ? [roles.owner, roles.reader, roles.writer] : []));
}

/** The pooler looks passwords up in the database that a client asks for, and a stream reads from its database. */
function serviceUsers(cluster: Cluster, config: Config, database: string): string[] {
  if (cluster.kind !== 'postgresql') return [];
  const users = pooledRoles(cluster).length > 0 ? [poolerUser(cluster, config)] : [];
  return cluster.spec.streams?.some((stream) => stream.database === database) ? [...users, streamUser] : users;
}

/** The databases that a manifest names. A part with an unusable name is left out, and takes no other with it. */
export function desiredDatabases(cluster: Cluster, config: Config) {
  const problems: Problem[] = [];
  const isUsable = (path: Problem['path'], name: string) => {
    const problem = nameProblem(name);
    if (problem) problems.push({ path, message: `the name ${JSON.stringify(name)} ${problem}` });
    return !problem;
  };

  const owners = new Map(Object.entries(cluster.spec.databases));
  const allPrepared = new Map(preparedDatabases(cluster).map((database) => [database.name, database]));
  const allOptions = new Map<string, DatabaseOptions>(Object.entries(cluster.spec.databaseOptions ?? {}));

  function extensionsOf(database: string): DesiredExtension[] {
    const extensions = new Map<string, string | undefined>();
    for (const field of ['preparedDatabases', 'databaseOptions'] as const) {
      for (const [name, schema] of Object.entries(cluster.spec[field]?.[database]?.extensions ?? {})) {
        const path = ['spec', field, database, 'extensions', name];
        if (isUsable(path, name) && (!schema || isUsable(path, schema))) extensions.set(name, schema || undefined);
      }
    }
    return [...extensions].map(([name, schema]) => ({ name, schema }));
  }

  function preparedPartOf(database: string): PreparedDatabase | undefined {
    const prepared = allPrepared.get(database);
    const path = ['spec', 'preparedDatabases', database, 'schemas'];
    return prepared && { ...prepared, schemas: prepared.schemas.filter(({ name }) => isUsable([...path, name], name)) };
  }

  function fieldOf(database: string): string {
    if (owners.has(database)) return 'databases';
    return allPrepared.has(database) ? 'preparedDatabases' : 'databaseOptions';
  }

  const databases: DesiredDatabase[] = [];
  for (const name of new Set([...owners.keys(), ...allPrepared.keys(), ...allOptions.keys()])) {
    const path = ['spec', fieldOf(name), name];
    const owner = owners.get(name);
    if (!isUsable(path, name) || (owner !== undefined && !isUsable(path, owner))) continue;
    const { connect, adopt = false, grantOnExisting = false } = allOptions.get(name) ?? {};
    const prepared = preparedPartOf(name);
    const listed = connect?.filter((role, index) =>
      isUsable(['spec', 'databaseOptions', name, 'connect', index], role),
    );
    const implied = [...groupRolesOf(prepared), ...serviceUsers(cluster, config, name)];
    if (grantOnExisting && !prepared) {
      const message = 'needs the reader and writer roles that an entry in preparedDatabases makes';
      problems.push({ path: ['spec', 'databaseOptions', name, 'grantOnExisting'], message });
    }
    const extensions = extensionsOf(name);
    databases.push({
      name,
      path,
      owner,
      prepared,
      extensions,
      connect: listed && { listed, implied },
      adopt,
      grantOnExisting,
    });
  }
  return { databases, problems };
}
