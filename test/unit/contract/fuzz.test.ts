// Seeded, so that a failure repeats. FUZZ_SEED and FUZZ_RUNS explore further.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseYamlDocuments } from '../../../services/cli/documents/yaml.ts';
import { judge } from '../../../services/cli/validate/judge.ts';
import { subjectOf } from '../../../services/cli/validate/subjects.ts';
import { parseCluster } from '../../../shared/contract/cluster.ts';
import { defaultConfig, parseConfig } from '../../../shared/contract/config/index.ts';
import { configSchema } from '../../../shared/contract/config/schema.ts';
import { parseDuration } from '../../../shared/contract/duration.ts';
import { parseMaintenanceWindow } from '../../../shared/contract/maintenance-window.ts';
import { managedSpecSchema } from '../../../shared/contract/manifest/managed.ts';
import { readFixture } from '../../support/fixtures.ts';

fc.configureGlobal({ seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 500) });

const manifests = ['unquoted', 'blanks', 'version-one', 'misspelt'].map((name) =>
  readFixture(`manifests/${name}.yaml`),
);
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
  fc.constantFrom(...Object.keys({ ...managedSpecSchema.shape, ...configSchema.shape })),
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

test('any document gets a verdict, and is left unchanged', () => {
  const property = fc.property(mutated([...manifests, ...configurations, helmValues, team]), (raw) => {
    const before = JSON.stringify(raw);
    const subject = subjectOf(raw);
    fc.pre(subject !== undefined);
    const { problems, warnings } = judge(subject, defaultConfig);
    for (const { message } of [...problems, ...warnings]) expect(message).toMatch(/\w/);
    expect(JSON.stringify(raw)).toBe(before);
  });
  fc.assert(property);
});

test('a parsed spec parses to itself', () => {
  const property = fc.property(mutated(manifests), (raw) => {
    const first = parseCluster(raw);
    if (!first.ok) return void expect(first.problems).not.toEqual([]);
    expect(parseCluster({ ...raw, spec: first.cluster.spec }).cluster).toEqual(first.cluster);
  });
  fc.assert(property);
});

test('any text under any key of a ConfigMap is taken, or refused by name', () => {
  const property = fc.property(key, syntax, (name, written) => {
    const parsed = parseConfig({ data: Object.fromEntries([[name, written]]) });
    for (const { path } of parsed.ok ? parsed.warnings : parsed.problems)
      expect(path.slice(0, 2)).toEqual(['data', name]);
  });
  fc.assert(property);
});

test('a map reads the same from a ConfigMap as it was meant', () => {
  const map = fc.dictionary(fc.stringMatching(/^[a-z][a-z./-]*$/), fc.stringMatching(/^[\w:/.=@-]*$/), {
    noNullPrototype: true,
  });
  const property = fc.property(map, (meant) => {
    const written = Object.entries(meant).map((pair) => pair.join(':'));
    expect(parseConfig({ data: { custom_pod_annotations: written.join(', ') } }).config.custom_pod_annotations).toEqual(
      meant,
    );
  });
  fc.assert(property);
});

test('a duration is the sum of its terms, and nothing may follow them', () => {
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
  fc.assert(property);
});

test('a maintenance window is taken if it lies within one day', () => {
  const clock = (minutes) => `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, '0')}`;
  const property = fc.property(fc.nat(1600), fc.nat(1600), (start, end) => {
    const expected = start <= end && end < 24 * 60 ? { weekday: 6, start, end } : undefined;
    expect(parseMaintenanceWindow(`Sat:${clock(start)}-${clock(end)}`)).toEqual(expected);
  });
  fc.assert(property);
});

test('any text gives plain data or a problem with its line', () => {
  const property = fc.property(syntax, (text) => {
    const { documents, problems } = parseYamlDocuments(text);
    for (const { line } of [...problems, ...documents.map(({ locate }) => locate(['a', 0]))])
      expect(line).toBeGreaterThan(0);
    expect(() => JSON.stringify(documents)).not.toThrow();
  });
  fc.assert(property);
});
