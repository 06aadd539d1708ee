// Schemas and privileges in a prepared database. Privileges are only ever added.
import type { PreparedDatabase } from '../roles/prepared.ts';
import { ident, type SqlChange } from '../sql.ts';
import type { DesiredDatabase } from './desired.ts';
import { type Contents, objectKindSchema } from './observed.ts';
import { mergePlans, type Plan, quoted } from './plan.ts';
import {
  type Access,
  accessTo,
  type DefaultRule,
  defaultRules,
  levelsOf,
  missingAccess,
  type PreparedSchema,
} from './privileges.ts';

interface Situation {
  database: PreparedDatabase;
  contents: Contents;
  usable: ReadonlySet<string>;
}

const grant = (objects: string, { grantee, privileges }: Access) =>
  `GRANT ${privileges.join(', ')} ON ${objects} TO ${ident(grantee)}`;

function defaultStatements({ contents, usable }: Situation, { creator, schema, levels }: DefaultRule): string[] {
  if (!usable.has(creator)) return [];
  const live = contents.defaults.filter((entry) => entry.creator === creator && entry.schema === schema);
  const scope = `FOR ROLE ${ident(creator)}${schema === null ? '' : ` IN SCHEMA ${ident(schema)}`}`;
  const kinds = objectKindSchema.options.filter((kind) => kind !== 'SCHEMAS' || schema === null);
  return kinds.flatMap((kind) => {
    const missing = missingAccess(
      accessTo(kind, levels),
      live.find((entry) => entry.kind === kind)?.grants ?? [],
      usable,
    );
    return missing.map((access) => `ALTER DEFAULT PRIVILEGES ${scope} ${grant(kind, access)}`);
  });
}

function planSchema(situation: Situation, schema: PreparedSchema, rules: DefaultRule[]): Partial<Plan> {
  const { database, contents, usable } = situation;
  const name = `${database.name}.${schema.name}`;
  const { owner } = schema.roles ?? database.roles;
  if (!usable.has(owner)) return { problems: [`schema ${name} waits for the role ${quoted(owner)}`] };

  const live = contents.schemas.find((found) => found.name === schema.name);
  const wanted = accessTo('SCHEMAS', levelsOf(database, schema));
  // A schema that existed before keeps its owner.
  if (live && live.owner !== owner) wanted.push({ grantee: owner, privileges: ['USAGE', 'CREATE'] });
  const missing = missingAccess(wanted, live?.grants ?? [], usable);
  if (live && !live.grantable && missing.length > 0)
    return { problems: [`schema ${name} belongs to ${quoted(live.owner)}; grant that role to the administrator`] };

  const statements = [
    ...(live ? [] : [`CREATE SCHEMA ${ident(schema.name)} AUTHORIZATION ${ident(owner)}`]),
    ...missing.map((access) => grant(`SCHEMA ${ident(schema.name)}`, access)),
    ...rules.flatMap((rule) => defaultStatements(situation, rule)),
  ];
  return { changes: [{ effect: { action: live ? 'update' : 'create', kind: 'Schema', name }, statements }] };
}

/** Each relation in a GRANT takes a slot in the server's lock table. */
const relationsPerGrant = 100;

function planRelations({ database, usable }: Situation, schema: PreparedSchema, group: Contents['relations'][number]) {
  const name = `${database.name}.${schema.name}`;
  const missing = missingAccess(accessTo(group.kind, levelsOf(database, schema)), group.grants, usable);
  if (missing.length === 0) return {};
  const what = group.kind.toLowerCase();
  if (!group.grantable)
    return {
      warnings: [`the ${what} of ${quoted(group.owner)} in ${name} stay closed; grant that role to the administrator`],
    };

  const changes: SqlChange[] = [];
  for (let start = 0; start < group.names.length; start += relationsPerGrant) {
    const names = group.names.slice(start, start + relationsPerGrant);
    const list = names.map((relation) => `${ident(schema.name)}.${ident(relation)}`).join(', ');
    const statements = missing.map((access) =>
      grant(`${group.kind === 'TABLES' ? 'TABLE' : 'SEQUENCE'} ${list}`, access),
    );
    changes.push({ effect: { action: `grant on ${what} in`, kind: 'Schema', name }, statements });
  }
  return { changes };
}

export function planSchemas(desired: DesiredDatabase, contents: Contents, usable: ReadonlySet<string>): Plan {
  const database = desired.prepared;
  if (!database) return mergePlans([]);
  const situation = { database, contents, usable };
  const rules = defaultRules(desired);
  const rulesIn = (schema: string | null) => rules.filter((rule) => rule.schema === schema);

  const databaseWide: SqlChange = {
    effect: { action: 'set default privileges in', kind: 'Database', name: database.name },
    statements: rulesIn(null).flatMap((rule) => defaultStatements(situation, rule)),
  };
  const inSchemas = database.schemas.flatMap((schema) => {
    const groups = contents.relations.filter((group) => group.schema === schema.name);
    return [
      planSchema(situation, schema, rulesIn(schema.name)),
      ...groups.map((group) => planRelations(situation, schema, group)),
    ];
  });
  return mergePlans([{ changes: [databaseWide] }, ...inSchemas]);
}
