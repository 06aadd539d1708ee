// Who gets what in a prepared database. The grants are those of Zalando's operator.
import type { PreparedDatabase, PreparedRoles } from '../roles/prepared.ts';
import type { DesiredDatabase } from './desired.ts';
import type { Grants, ObjectKind } from './observed.ts';

/** A writer is a member of its reader, so it need not be given SELECT. */
const privileges: Record<ObjectKind, { reader: string[]; writer: string[] }> = {
  SCHEMAS: { reader: ['USAGE'], writer: ['USAGE'] },
  TABLES: { reader: ['SELECT'], writer: ['INSERT', 'UPDATE', 'DELETE'] },
  SEQUENCES: { reader: ['SELECT'], writer: ['USAGE', 'UPDATE'] },
  FUNCTIONS: { reader: ['EXECUTE'], writer: ['EXECUTE'] },
  TYPES: { reader: ['USAGE'], writer: ['USAGE'] },
};

export interface Access {
  grantee: string;
  privileges: string[];
}

/** What the readers and writers of `levels` get on objects of one kind. */
export function accessTo(kind: ObjectKind, levels: PreparedRoles[]): Access[] {
  return levels.flatMap(({ reader, writer }) => [
    { grantee: reader, privileges: privileges[kind].reader },
    { grantee: writer, privileges: privileges[kind].writer },
  ]);
}

export function missingAccess(wanted: Access[], grants: Grants, usable: ReadonlySet<string>): Access[] {
  return wanted.flatMap(({ grantee, privileges }) => {
    const held = grants.filter((grant) => grant.grantee === grantee).map(({ privilege }) => privilege);
    const missing = privileges.filter((privilege) => !held.includes(privilege));
    return missing.length > 0 && usable.has(grantee) ? [{ grantee, privileges: missing }] : [];
  });
}

export type PreparedSchema = PreparedDatabase['schemas'][number];

/** The roles whose readers and writers reach into a schema: the database's, and its own. */
export function levelsOf(database: PreparedDatabase, schema: PreparedSchema): PreparedRoles[] {
  return schema.roles ? [database.roles, schema.roles] : [database.roles];
}

/** What `creator` makes in `schema`, or anywhere if that is null, is opened to the readers and writers of `levels`. */
export interface DefaultRule {
  creator: string;
  schema: string | null;
  levels: PreparedRoles[];
}

const ownersOf = ({ owner, users }: PreparedRoles) => (users ? [owner, users.owner] : [owner]);

export function defaultRules({ prepared, owner, grantOnExisting }: DesiredDatabase): DefaultRule[] {
  if (!prepared) return [];
  const rules = (creators: string[], schema: string | null, levels: PreparedRoles[]) =>
    creators.map((creator) => ({ creator, schema, levels }));
  const databaseOwners = ownersOf(prepared.roles);
  // Its tables would be opened by the next check anyway. This way they are open from the start.
  const formerOwners = grantOnExisting && owner !== undefined && !databaseOwners.includes(owner) ? [owner] : [];

  const inSchemas = prepared.schemas.flatMap((schema) => {
    const { name, roles } = schema;
    const forAllLevels = rules(
      [...ownersOf(roles ?? prepared.roles), ...formerOwners],
      name,
      levelsOf(prepared, schema),
    );
    return roles ? [...forAllLevels, ...rules(databaseOwners, name, [roles])] : forAllLevels;
  });
  return [...rules(databaseOwners, null, [prepared.roles]), ...inSchemas];
}

export const creatorsOf = (desired: DesiredDatabase) => defaultRules(desired).map(({ creator }) => creator);
