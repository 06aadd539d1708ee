// Seeded, so that a failure repeats. FUZZ_SEED and FUZZ_RUNS explore further.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseYamlDocuments } from '../../../services/cli/documents/yaml.ts';
import { judge } from '../../../services/cli/validate/judge.ts';
import { subjectOf } from '../../../services/cli/validate/subjects.ts';
import { parseCluster } from '../../../shared/contract/cluster.ts';
import { defaultConfig, parseConfig } from '../../../shared/contract/config/index.ts';
import { configSchema } from '../../../shared/contract/config/schema.ts';
import { parseDuration } from '../../../shared/contract/duration.ts';
import { parseMaintenanceWindow } from '../../../shared/contract/maintenance-window.ts';
import { externalSpecSchema } from '../../../shared/contract/manifest/external.ts';
import { managedSpecSchema } from '../../../shared/contract/manifest/managed.ts';
import { quantityValue } from '../../../shared/contract/quantity.ts';
import { quantity } from '../../../shared/contract/values.ts';
import { infrastructureRoles } from '../../../shared/domain/roles/infrastructure.ts';
import { nameProblem } from '../../../shared/domain/sql-names.ts';
import { desiredSlots, parseTable } from '../../../shared/domain/streams/slots.ts';
import { readFixture } from '../../support/fixtures.ts';
import { seedOr } from '../../support/seed.ts';

fc.configureGlobal({ seed: seedOr(1), numRuns: Number(process.env.FUZZ_RUNS ?? 500) });

const manifests = ['unquoted', 'blanks', 'version-one', 'misspelt'].map((name) =>
  readFixture(`manifests/${name}.yaml`),
);
const external = {
  apiVersion: 'pgherd.io/v1alpha1',
  kind: 'ExternalPostgres',
  metadata: { name: 'shop', namespace: 'shop' },
  spec: {
    server: {
      host: 'db.example.com',
      port: 5432,
      adminSecret: 'admin',
      sslMode: 'verify-ca',
      caSecret: 'ca',
      database: 'main',
    },
    users: { app: ['createdb'], reports: [], readers: ['nologin'] },
    userDefaults: { adopt: true, onRemoval: 'drop', reassignTo: 'app', settings: { work_mem: '8MB' } },
    userOptions: {
      app: { rotation: { mode: 'dated', overlap: '1h' }, secret: { name: 'app' }, database: 'shop' },
      reports: { memberOf: ['readers'], connectionLimit: 3, existingSecret: { name: 'vault', passwordKey: 'value' } },
    },
    usersWithSecretRotation: ['app'],
    databases: { shop: 'app' },
    preparedDatabases: { sales: { defaultUsers: true, schemas: { data: {} }, extensions: { citext: 'data' } } },
    serviceAnnotations: { a: 'b' },
  },
};
const configurations = ['config-map', 'operator-configuration'].map((name) =>
  readFixture(`configuration/${name}.yaml`),
);
const helmValues = {
  configGeneral: { max_instances: 3 },
  configKubernetes: { cluster_labels: { a: 'b' } },
  configTarget: 'ConfigMap',
};
const team = { apiVersion: 'acid.zalan.do/v1', kind: 'PostgresTeam', spec: { additionalMembers: { acid: ['ada'] } } };

const awkwardKey = fc.constantFrom('__proto__', 'constructor', 'toString', 'length', '');
const key = fc.oneof(
  awkwardKey,
  fc.constantFrom(...Object.keys({ ...managedSpecSchema.shape, ...configSchema.shape, ...externalSpecSchema.shape })),
);
const syntax = fc.string({ unit: fc.constantFrom(...'a1 :,"\'-[]{}&*!|>#?%<\n\t\\/.') });
const value = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  syntax,
  awkwardKey,
  fc.dictionary(awkwardKey, fc.jsonValue({ maxDepth: 1 })),
);

function containersIn(node) {
  return typeof node === 'object' && node !== null ? [node, ...Object.values(node).flatMap(containersIn)] : [];
}

/** A sample in which some values were replaced or added, anywhere. */
const mutated = (samples) =>
  fc
    .tuple(
      fc.constantFrom(...samples),
      fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(), key), value), { minLength: 1, maxLength: 3 }),
    )
    .map(([sample, edits]) => {
      const copy = structuredClone(sample);
      for (const [where, which, replacement] of edits) {
        const containers = containersIn(copy);
        const target = containers[where % containers.length];
        const keys = Object.keys(target);
        const name = typeof which === 'number' ? keys[which % keys.length] : which;
        if (Array.isArray(target) && !keys.includes(name)) continue;
        Object.defineProperty(target, name, {
          value: structuredClone(replacement),
          enumerable: true,
          configurable: true,
        });
      }
      return JSON.parse(JSON.stringify(copy));
    });

test('the ExternalPostgres that is mutated is valid', () => {
  expect(judge(subjectOf(external), defaultConfig)).toEqual({ problems: [], warnings: [] });
});

test.each([
  ["document of Zalando's", [...manifests, ...configurations, helmValues, team]],
  ['ExternalPostgres', [external]],
])('any %s gets a verdict, and is left unchanged', async (_, samples) => {
  const property = fc.property(mutated(samples), (raw) => {
    const before = JSON.stringify(raw);
    const subject = subjectOf(raw);
    fc.pre(subject !== undefined);
    const { problems, warnings } = judge(subject, defaultConfig);
    for (const { message } of [...problems, ...warnings]) expect(message).toMatch(/\w/);
    expect(JSON.stringify(raw)).toBe(before);
  });
  await fc.assert(property);
});

test.each([
  ['postgresql', manifests],
  ['ExternalPostgres', [external]],
])('a parsed %s parses to itself', async (_, samples) => {
  const property = fc.property(mutated(samples), (raw) => {
    const first = parseCluster(raw);
    if (!first.ok) return void expect(first.problems).not.toEqual([]);
    expect(parseCluster({ ...raw, spec: first.cluster.spec }).cluster).toEqual(first.cluster);
  });
  await fc.assert(property);
});

test('any text under any key of a ConfigMap is taken, or refused by name', async () => {
  const property = fc.property(key, syntax, (name, written) => {
    const parsed = parseConfig({ data: Object.fromEntries([[name, written]]) });
    for (const { path } of parsed.ok ? parsed.warnings : parsed.problems)
      expect(path.slice(0, 2)).toEqual(['data', name]);
  });
  await fc.assert(property);
});

test('a map reads the same from a ConfigMap as it was meant', async () => {
  const map = fc.dictionary(fc.stringMatching(/^[a-z][a-z./-]*$/), fc.stringMatching(/^[\w:/.=@-]*$/), {
    noNullPrototype: true,
  });
  const property = fc.property(map, (meant) => {
    const written = Object.entries(meant).map((pair) => pair.join(':'));
    expect(parseConfig({ data: { custom_pod_annotations: written.join(', ') } }).config.custom_pod_annotations).toEqual(
      meant,
    );
  });
  await fc.assert(property);
});

test('a duration is the sum of its terms, and nothing may follow them', async () => {
  const property = fc.property(
    fc.nat(999),
    fc.nat(999),
    fc.nat(999),
    fc.stringMatching(/^[^\d]+$/),
    (h, m, s, rest) => {
      expect(parseDuration(`${h}h${m}m${s}s`)).toBe(((h * 60 + m) * 60 + s) * 1000);
      expect(parseDuration(`${h}h${m}m${s}s${rest}`)).toBeUndefined();
    },
  );
  await fc.assert(property);
});

test('a maintenance window is taken if it lies within one day', async () => {
  const clock = (minutes) => `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, '0')}`;
  const property = fc.property(fc.nat(1600), fc.nat(1600), (start, end) => {
    const expected = start <= end && end < 24 * 60 ? { weekday: 6, start, end } : undefined;
    expect(parseMaintenanceWindow(`Sat:${clock(start)}-${clock(end)}`)).toEqual(expected);
  });
  await fc.assert(property);
});

test('any text gives plain data or a problem with its line', async () => {
  const property = fc.property(syntax, (text) => {
    const { documents, problems } = parseYamlDocuments(text);
    for (const { line } of [...problems, ...documents.map(({ locate }) => locate(['a', 0]))])
      expect(line).toBeGreaterThan(0);
    expect(() => JSON.stringify(documents)).not.toThrow();
  });
  await fc.assert(property);
});

test('a quantity is worth as much as its form in thousandths, which Kubernetes rounds up', async () => {
  const units = [
    ...['m', '', 'k', 'M', 'G', 'T', 'P', 'E'].map((suffix, n) => [suffix, 1000n ** BigInt(n)]),
    ...['Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'].map((suffix, n) => [suffix, 1000n * 1024n ** BigInt(n + 1)]),
    ...['e0', 'e+2', 'E3', 'e12'].map((suffix) => [suffix, 1000n * 10n ** BigInt(suffix.slice(1))]),
  ];
  const number = fc.stringMatching(/^(\d{1,4}(\.\d{0,3})?|\.\d{1,3})$/);
  const property = fc.property(number, fc.constantFrom(...units), (amount, [suffix, thousandths]) => {
    const [whole, fraction = ''] = amount.split('.');
    const scale = 10n ** BigInt(fraction.length);
    const exact = (BigInt(whole + fraction) * thousandths + scale - 1n) / scale;
    expect(quantityValue(quantity.parse(amount + suffix))).toBe(Number(exact));
    for (const same of [`${exact}m`, `${exact}e-3`, `${exact}000u`, `${exact}000000n`])
      expect(quantityValue(same)).toBe(Number(exact));
  });
  await fc.assert(property);
});

test('a stream publishes its tables as they were written, or is refused', async () => {
  const part = fc.oneof(
    fc.constantFrom('public', 't'),
    awkwardKey,
    syntax,
    fc.string({ unit: 'binary', maxLength: 20 }),
  );
  const table = fc.array(part, { minLength: 1, maxLength: 3 }).map((parts) => parts.join('.'));
  const qualified = ({ schema, name }) => `${schema}.${name}`;
  const property = fc.property(fc.array(table, { minLength: 1, maxLength: 4 }), (written) => {
    const meant = written.map((name) => (name.includes('.') ? name : `public.${name}`));
    expect(written.map(parseTable).map(qualified)).toEqual(meant);

    const tables = Object.fromEntries(written.map((name) => [name, { eventType: 'e' }]));
    const { slots, problems } = desiredSlots({ spec: { streams: [{ applicationId: 'a', database: 'a', tables }] } });
    expect(slots.length + problems.length).toBe(1);
    for (const slot of slots) {
      expect(new Set(slot.tables.map(qualified))).toEqual(new Set(meant));
      expect(slot.tables.flatMap(Object.values).filter(nameProblem)).toEqual([]);
    }
  });
  await fc.assert(property);
});

test('any description of an infrastructure role defines it, or says what is wrong', async () => {
  const sample = {
    user_flags: ['createdb'],
    inrole: ['a'],
    db_parameters: { work_mem: '1MB' },
    admin_role: 'b',
    is_db_owner: true,
  };
  const yaml = fc.constantFrom(
    '&a [*a]',
    '&a { a: *a }',
    '*b',
    '!!set { a }',
    '!!omap [a: 1]',
    '!!binary aGk=',
    '!!timestamp 2030-01-01',
    '{ a: .nan }',
    '{ [a]: b }',
    '{ <<: { a: b } }',
    '~',
  );
  const line = fc.tuple(
    fc.constantFrom('', ...Object.keys(sample).map((field) => `${field}: `)),
    fc.oneof(yaml, syntax),
  );
  const description = fc.oneof(
    mutated([sample]).map((raw) => JSON.stringify(raw)),
    fc.array(line, { maxLength: 3 }).map((lines) => lines.map((parts) => parts.join('')).join('\n')),
  );
  const source = { key: { namespace: 'operator', name: 'roles' }, template: true };
  const property = fc.property(description, (robot) => {
    const { definitions, unavailable } = infrastructureRoles(source, { data: { robot: btoa('password') } }, { robot });
    expect(definitions.length + unavailable.length).toBe(1);
    for (const { message } of unavailable) expect(message).toMatch(/operator\/roles: ./);
    for (const { flags, memberOf, settings } of definitions)
      for (const text of [...flags, ...memberOf, ...Object.values(settings)]) expect(text).toBeTypeOf('string');
  });
  await fc.assert(property);
});
