import { z } from 'zod';
import { helmGroupName } from '../../../shared/contract/config/helm.ts';
import { groups } from '../../../shared/contract/config/schema.ts';
import { retiredKeys, unusedKeys } from '../../../shared/contract/config/unused.ts';
import { limits } from '../../../shared/contract/limits.ts';
import { externalSpecSchema } from '../../../shared/contract/manifest/external.ts';
import { managedSpecSchema, retiredFields } from '../../../shared/contract/manifest/managed.ts';
import { unusedFields } from '../../../shared/contract/manifest/unused.ts';
import { type Outline, outlineOf, valuesOf } from '../../../shared/contract/outline.ts';
import { teamSpecSchema } from '../../../shared/contract/team.ts';
import { zalandoFields, zalandoKeys } from '../contract/zalando-names.ts';

const code = (text: unknown) => `\`${text}\``;
const page = (title: string, ...blocks: string[]) =>
  `${[`# ${title}`, '<!-- Written by `npm run generate` from the schemas in shared/contract. -->', ...blocks].join('\n\n')}\n`;

function table(heads: string[], rows: string[][]) {
  const line = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [heads, heads.map(() => '---'), ...rows].map(line).join('\n');
}

function typeName(outline: Outline): string {
  const values = valuesOf(outline);
  if (outline.title) return outline.embedded ? `Kubernetes ${outline.title}` : outline.title;
  if (outline.enum) return outline.enum.map(code).join(', ');
  if (outline.items) return `list of ${typeName(outline.items)}`;
  if (values) return `map of ${typeName(values)}`;
  return outline.type === 'object' || outline.type === 'boolean' || outline.type === 'integer' ? outline.type : 'text';
}

/** Every field below the outline, depth first, as `patroni.ttl`, `sidecars[]` or `preparedDatabases.*.schemas`. */
export function fieldsOf(outline: Outline, prefix = ''): { path: string; outline: Outline; required: boolean }[] {
  const values = valuesOf(outline);
  if (outline.embedded) return [];
  if (outline.items) return fieldsOf(outline.items, `${prefix}[]`);
  if (values) return fieldsOf(values, `${prefix}.*`);
  return Object.entries(outline.properties ?? {}).flatMap(([name, inner]) => {
    const path = prefix ? `${prefix}.${name}` : name;
    return [{ path, outline: inner, required: outline.required?.includes(name) ?? false }, ...fieldsOf(inner, path)];
  });
}

function shownDefault(value: unknown) {
  if (value === undefined) return '';
  if (typeof value !== 'object' || value === null) return code(value);
  const items = Array.isArray(value) ? value : Object.entries(value).map((pair) => pair.join(':'));
  return items.length > 0 ? code(items.join(',')) : '';
}

function fieldTable(schema: z.ZodType, stateOf?: (path: string) => string) {
  const rows = fieldsOf(outlineOf(schema)).map(({ path, outline, required }) => [
    code(path),
    typeName(outline),
    required ? 'required' : shownDefault(outline.default ?? writtenDefault(schema, path)),
    outline.description ?? '',
    ...(stateOf ? [stateOf(path)] : []),
  ]);
  return table(['Name', 'Type', 'Default', 'Meaning', ...(stateOf ? ['State'] : [])], rows);
}

/** An outline leaves out the default of a value that parsing transforms. */
function writtenDefault(schema: z.ZodType, name: string) {
  const field = schema instanceof z.ZodObject ? schema.shape[name] : undefined;
  return field instanceof z.ZodDefault || field instanceof z.ZodPrefault ? field.def.defaultValue : undefined;
}

const states =
  "In the State column, *supported* marks a name of Zalando's operator that works here, *pgherd* one of pgherd's own, " +
  'and *no effect* one that is accepted and reported with the reason given.';

const stateAmong = (zalandos: string[], unused: Record<string, string | undefined>) => (path: string) => {
  if (unused[path]) return `no effect: ${unused[path]}`;
  return zalandos.includes(path.replace(/[.[].*/, '')) ? 'supported' : 'pgherd';
};

const postgresql = () =>
  page(
    '`postgresql`',
    'The `spec` of a `postgresql` (`acid.zalan.do/v1`, short name `pg`): a cluster that pgherd runs. ' +
      '`*` stands for a name of your choice, and `[]` for an item of a list.',
    states,
    fieldTable(managedSpecSchema, stateAmong(zalandoFields, unusedFields)),
    '## Retired names',
    'These are read as the current field, with a warning.',
    table(
      ['Retired', 'Current'],
      Object.entries(retiredFields).map((pair) => pair.map(code)),
    ),
    '## Limits',
    'A manifest of either kind that is past one of these is refused as a whole, and its cluster stays as it is.',
    table(
      ['Per manifest', 'Limit'],
      [
        ['Entries of `users`', String(limits.users)],
        ['Entries of `databases` and `preparedDatabases`', String(limits.databases)],
        ['Schemas in all prepared databases', String(limits.schemas)],
        ['`spec` as JSON', `${limits.bytes / 1024} KiB`],
        ['Levels of nesting', String(limits.depth)],
      ],
    ),
  );

const externalPostgres = () =>
  page(
    '`ExternalPostgres`',
    'The `spec` of an `ExternalPostgres` (`pgherd.io/v1alpha1`, short name `extpg`): roles, databases and credentials ' +
      'on a server that pgherd does not run. The [limits](postgresql.md#limits) are those of a `postgresql`.',
    fieldTable(externalSpecSchema),
  );

const postgresTeam = () =>
  page(
    '`PostgresTeam`',
    'The `spec` of a `PostgresTeam` (`acid.zalan.do/v1`, short name `pgteam`). See [Teams](../teams.md).',
    fieldTable(teamSpecSchema),
  );

const configuration = () =>
  page(
    'Configuration keys',
    'Each heading is a group of an OperatorConfiguration, with its name in Helm values. A ConfigMap has no groups. ' +
      '[Configuration](../configuration.md) shows how to write the values in each.',
    states,
    ...Object.entries(groups).flatMap(([group, keys]) => [
      `## ${group === 'general' ? 'Top level' : code(group)} (${code(helmGroupName(group))})`,
      fieldTable(z.object(keys), stateAmong(zalandoKeys, unusedKeys)),
    ]),
    '## Retired keys',
    "Only version 1 of Zalando's operator has these. They are accepted and reported.",
    table(
      ['Name', 'Why it has no effect'],
      Object.entries(retiredKeys).map(([key, reason]) => [code(key), reason]),
    ),
  );

export const referencePages = {
  'postgresql.md': postgresql,
  'external-postgres.md': externalPostgres,
  'postgres-team.md': postgresTeam,
  'configuration.md': configuration,
};
