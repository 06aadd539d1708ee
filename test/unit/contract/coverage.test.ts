// Nothing is silently ignored: each field and key is either read by the operator or declared to have no effect.
import { readdirSync, readFileSync } from 'node:fs';
import { transformSync } from 'esbuild';
import { expect, test } from 'vitest';
import { configSchema } from '../../../shared/contract/config/schema.ts';
import { unusedKeys } from '../../../shared/contract/config/unused.ts';
import { externalSpecSchema } from '../../../shared/contract/manifest/external.ts';
import { managedSpecSchema } from '../../../shared/contract/manifest/managed.ts';
import { unusedFields } from '../../../shared/contract/manifest/unused.ts';
import { outlineOf } from '../../../shared/contract/outline.ts';
import { teamSpecSchema } from '../../../shared/contract/team.ts';
import { fieldsOf } from '../generated/reference-pages.ts';
import { zalandoFields, zalandoKeys } from './zalando-names.ts';

/** These declare names, or list them to route events, without acting on their values. */
const notReaders = /^(shared\/contract\/|services\/sandbox\/|shared\/domain\/(routes|references|manifest-digests)\.ts)/;

/** Without comments and types. */
const operatorCode = ['services', 'shared']
  .flatMap((root) => readdirSync(root, { recursive: true }).map((file) => `${root}/${file}`))
  .filter((file) => file.endsWith('.ts') && !notReaders.test(file))
  .map((file) => transformSync(readFileSync(file, 'utf8'), { loader: 'ts', minifyWhitespace: true }).code)
  .join('\n');

/** As a property, in a destructuring, or as a whole string in a table. A mention within a message does not count. */
const isFieldRead = (name) => new RegExp(`\\.${name}\\b|[{,]${name}[,:=}]|"${name}"`).test(operatorCode);

/** Keys that are put together, such as config[`min_${name}_limit`]. */
const composedKeys = [...operatorCode.matchAll(/config\[`(\w*)\$\{\w+\}(\w*)`\]/g)].map(
  ([, start, end]) => new RegExp(`^${start}(master|replica|cpu|memory)(_pooler)?${end}$`),
);

/** A key of one word, such as `workers`, could be any object's property, so it must be read from a `config`. */
function isKeyRead(key) {
  if (!key.includes('_')) return operatorCode.includes(`config.${key}`);
  return isFieldRead(key) || composedKeys.some((pattern) => pattern.test(key));
}

const pathsIn = (schema) => fieldsOf(outlineOf(schema)).map(({ path }) => path);
const lastName = (path) => path.split('.').at(-1);

test("the schemas have every name of Zalando's operator", () => {
  expect([zalandoFields.length, zalandoKeys.length]).toEqual([56, 187]);
  expect(Object.keys(managedSpecSchema.shape)).toEqual(expect.arrayContaining(zalandoFields));
  expect(Object.keys(configSchema.shape)).toEqual(expect.arrayContaining(zalandoKeys));
});

test('each key is read, or has a reason why not', () => {
  const unread = Object.keys(configSchema.shape).filter((key) => !isKeyRead(key));
  expect(unread.sort()).toEqual(Object.keys(unusedKeys).sort());
});

test('each field is read, or has a reason why not', () => {
  const paths = [managedSpecSchema, externalSpecSchema, teamSpecSchema].flatMap(pathsIn);
  // `requests` and `limits` go into the container whole.
  const unread = paths.filter((path) => !isFieldRead(lastName(path)) && !/\.(requests|limits)\./.test(path));
  expect(unread.filter((path) => !unusedFields[path])).toEqual([]);
  expect(paths).toEqual(expect.arrayContaining(Object.keys(unusedFields)));
});

test('each field and key says what it means', () => {
  const schemas = [configSchema, managedSpecSchema, externalSpecSchema, teamSpecSchema];
  const fields = schemas.flatMap((schema) => fieldsOf(outlineOf(schema)));
  expect(fields.filter(({ outline }) => !outline.description).map(({ path }) => path)).toEqual([]);
});
