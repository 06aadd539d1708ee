// Extensions are installed and moved, never upgraded or dropped.
import { ident } from '../sql.ts';
import type { DesiredDatabase, DesiredExtension } from './desired.ts';
import type { Contents, InstallFacts } from './observed.ts';
import { mergePlans, type Plan, quoted } from './plan.ts';

interface Situation {
  desired: DesiredDatabase;
  /** Of the database. A schema that is made for an extension is theirs too. */
  owner: string;
  contents: Contents;
  facts: InstallFacts;
}

export function missingExtensions({ extensions }: DesiredDatabase, contents: Contents): string[] {
  return extensions.map(({ name }) => name).filter((name) => !contents.extensions.some((live) => live.name === name));
}

function schemaStatements({ desired, owner, contents }: Situation, schema: string): string[] {
  const known = [...contents.schemas, ...(desired.prepared?.schemas ?? [])].some(({ name }) => name === schema);
  return known ? [] : [`CREATE SCHEMA IF NOT EXISTS ${ident(schema)} AUTHORIZATION ${ident(owner)}`];
}

function planMove(situation: Situation, { name, schema }: DesiredExtension, live: Contents['extensions'][number]) {
  if (schema === undefined || schema === live.schema) return {};
  const where = `${situation.desired.name}.${name}`;
  if (!live.relocatable)
    return { warnings: [`extension ${where} stays in the schema ${quoted(live.schema)}, because it cannot be moved`] };
  const statements = [
    ...schemaStatements(situation, schema),
    `ALTER EXTENSION ${ident(name)} SET SCHEMA ${ident(schema)}`,
  ];
  return { changes: [{ effect: { action: 'move', kind: 'Extension', name: where }, statements }] };
}

/**
 * An extension's script runs as a superuser, with its own schema and those of its requirements on the search path. A
 * function there that is named like a built-in one could be called in its place:
 * https://www.postgresql.org/docs/current/extend-extensions.html#EXTEND-EXTENSIONS-SECURITY
 */
function lookalikeOnPath({ desired, contents, facts }: Situation, schema: string, requires: string[]) {
  const required = [...contents.extensions, ...desired.extensions].filter(({ name }) => requires.includes(name));
  const path = [schema, ...required.map((extension) => extension.schema ?? 'public')];
  return facts.lookalikes.find((lookalike) => path.includes(lookalike.schema));
}

function planInstall(situation: Situation, extension: DesiredExtension): Partial<Plan> {
  const where = `${situation.desired.name}.${extension.name}`;
  const refuse = (reason: string) => ({ problems: [`cannot create extension ${where}: ${reason}`] });
  const available = situation.facts.available.find(({ name }) => name === extension.name);
  if (!available) return refuse('the server has no extension of that name');

  const schema = available.fixedSchema ?? extension.schema ?? 'public';
  const lookalike = lookalikeOnPath(situation, schema, available.requires);
  if (lookalike) {
    const culprit = `${lookalike.schema}.${lookalike.name}`;
    return refuse(
      `${culprit} is named like a built-in, and could run as a superuser; rename it, or pick another schema`,
    );
  }
  const create = `CREATE EXTENSION IF NOT EXISTS ${ident(extension.name)}`;
  const statements = available.fixedSchema
    ? [create]
    : [...schemaStatements(situation, schema), `${create} SCHEMA ${ident(schema)}`];
  return { changes: [{ effect: { action: 'create', kind: 'Extension', name: where }, statements }] };
}

function requirementsFirst({ desired, facts }: Situation): DesiredExtension[] {
  const waiting = new Map(desired.extensions.map((extension) => [extension.name, extension]));
  function take(name: string): DesiredExtension[] {
    const extension = waiting.get(name);
    if (!extension) return [];
    waiting.delete(name);
    const requires = facts.available.find((available) => available.name === name)?.requires ?? [];
    return [...requires.flatMap(take), extension];
  }
  return desired.extensions.flatMap(({ name }) => take(name));
}

export function planExtensions(situation: Situation): Plan {
  return mergePlans(
    requirementsFirst(situation).map((extension) => {
      const live = situation.contents.extensions.find(({ name }) => name === extension.name);
      return live ? planMove(situation, extension, live) : planInstall(situation, extension);
    }),
  );
}
