import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { stringify } from 'yaml';
import { fixturePath, manifestWith } from '../../support/fixtures.ts';
import { runCli } from '../../support/pgherd.ts';

async function validate(files, args = ['-f', '.']) {
  const cwd = mkdtempSync(join(inject('scratch'), 'validate-'));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(
      join(cwd, name),
      typeof content === 'string' || Buffer.isBuffer(content) ? content : stringify(content),
    );
  }
  const { code, stdout } = await runCli(['validate', ...args], { cwd });
  return { code, lines: stdout.trimEnd().split('\n') };
}

const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

test('warnings pass, unless --strict is given', async () => {
  const folders = ['-f', fixturePath('manifests'), '-f', fixturePath('configuration')];
  const lenient = await runCli(['validate', ...folders]);
  expect(lenient.stdout).toMatch(
    /misspelt.yaml:12:3: warning: spec.enableConectionPooler: .* enableConnectionPooler\n/,
  );
  expect(lenient.stdout).toMatch(/blanks.yaml:\d+:5: warning: spec.users.reporter: is blank/);
  expect(lenient.stdout).toContain('6 documents checked: 0 errors');
  expect(lenient.code).toBe(0);
  expect((await runCli(['validate', '--strict', ...folders])).code).toBe(1);
});

test('standard input may hold several documents and lists, and other kinds are skipped', async () => {
  const list = { apiVersion: 'v1', kind: 'List', items: [manifestWith({ users: { app: ['root'] } })] };
  const documents = [{ kind: 'ConfigMap', data: { workers: 'many' } }, manifestWith({ volume: { size: '5GB' } }), list];
  const input = `${documents.map((document) => stringify(document)).join('---\n')}---\n`;
  const lineOf = (text) => input.split('\n').findIndex((line) => line.includes(text)) + 1;

  const { code, stdout } = await runCli(['validate', '-f', '-', '-o', 'json'], { input });
  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    usable: false,
    checked: 2,
    skipped: 1,
    findings: [
      { file: '<stdin>', line: lineOf('5GB'), severity: 'error', message: expect.stringContaining('spec.volume.size') },
      { line: lineOf('app:'), message: expect.stringContaining('"root" is not a flag') },
    ],
  });
});

test('a file gives the same result however it was saved', async () => {
  const text = stringify(manifestWith({ users: { é: ['root'] }, userOptions: { é: { secret: { name: 'e' } } } }));
  const { lines } = await validate({
    'plain.yaml': text,
    'windows.YML': `\uFEFF${text.replaceAll('\n', '\r\n')}`,
    'classic.yaml': text.replaceAll('\n', '\r'),
    'deeper/powershell.yaml': Buffer.from(`\uFEFF${text}`, 'utf16le'),
    '.git/ignored.yaml': '[',
    'README.md': '[',
  });
  const findings = lines.slice(0, -1).map((line) => line.replace(/^[^:]+/, ''));
  expect(findings).toEqual(Array(4).fill(findings[0]));
  expect(findings[0]).toMatch(/^:\d+:5: error: spec.users\["é"\]: "root" is not a flag/);
});

test('input without any document fails, as a broken pipe would leave it', async () => {
  expect(await runCli(['validate', '-f', '-'], { input: '' })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('holds no documents'),
  });
});

test('each broken file is named with its cause, and the rest are still checked', async () => {
  const aliases = Array.from({ length: 12 }, (_, n) => `k${n + 1}: &k${n + 1} [${Array(9).fill(`*k${n}`)}]`);
  const { code, lines } = await validate(
    {
      'a.yaml': 'spec:\n\tusers: {}\n',
      'b.yaml': 'spec:\n  users: {}\n  users: {}\n',
      'c.yaml': 'metadata:\n  name: {{ .Release.Name }}\n',
      'd.yaml': Buffer.from('note: caf\xe9\n', 'latin1'),
      'e.yaml': ['k0: &k0 x', ...aliases].join('\n'),
      'f.yaml': { ...manifestWith(), kind: 'PostgreSQL' },
      'g.yaml': { ...manifestWith(), apiVersion: 'acid.zalan.do/v2' },
      'h.yaml': manifestWith({}, 'Shop_DB'),
      'i.yaml': { kind: 'ConfigMap', metadata: { name: 'postgres-operator' }, data: { max_instances: 3 } },
      'j.yaml': manifestWith({ databases: { ['d'.repeat(64)]: 'postgres' } }),
    },
    ['.', 'missing.yaml'],
  );
  expect(code).toBe(1);
  expect(lines).toEqual(
    matching(
      /^a.yaml:2:1: error: invalid YAML: Tabs/,
      /^b.yaml:3:3: error: .*users is repeated/,
      /^c.yaml:2:\d+: error: .*render templates first/,
      /^d.yaml:1:10: error: is not UTF-8/,
      /^e.yaml:1:1: error: .*alias/,
      /^f.yaml:2:1: error: kind: .* postgresql$/,
      /^g.yaml:1:1: error: apiVersion: must be acid.zalan.do\/v1$/,
      /^h.yaml:4:3: error: metadata.name: /,
      /^i.yaml:5:3: error: data.max_instances: must be in quotes/,
      /^j.yaml:\d+:5: error: spec.databases.d+: .*64 bytes/,
      /^missing.yaml: error: no such file/,
      /11 errors, 0 warnings$/,
    ),
  );
});

test('Helm values are checked alone, in a HelmRelease and under a subchart', async () => {
  const values = {
    image: { tag: 'x' },
    configUsers: null,
    configGeneral: { max_instances: 'few' },
    configKubernetes: { toleration: 5 },
  };
  const { lines } = await validate({
    'a.yaml': values,
    'b.yaml': { kind: 'HelmRelease', spec: { values: { configUsers: { super_user: 'root' }, configKubernets: {} } } },
    'c.yaml': { 'postgres-operator': { configTarget: 'ConfigMap', configUsers: { max_instances: 'few' } } },
    'd.yaml': { kind: 'HelmRelease', spec: { values: { config: {}, replicas: 2 } } },
  });
  expect(lines).toEqual(
    matching(
      /^a.yaml:5:3: error: configGeneral.max_instances: /,
      /^a.yaml:7:3: error: configKubernetes.toleration: /,
      /^b.yaml:5:7: warning: spec.values.configUsers.super_user: .* super_username$/,
      /^b.yaml:6:5: warning: spec.values.configKubernets: .* configKubernetes$/,
      /^c.yaml:4:5: error: postgres-operator.configUsers.max_instances: must be a/,
      /^3 documents checked, 1 of other kinds skipped/,
    ),
  );
});

test('manifests are judged under the one configuration among the files', async () => {
  const manifest = manifestWith({ preparedDatabases: { shop: { secretNamespace: 'apps' } } });
  const values = { configKubernetes: { enable_cross_namespace_secret: true } };
  expect((await validate({ 'db.yaml': manifest })).lines[0]).toContain('without enable_cross_namespace_secret');
  expect((await validate({ 'db.yaml': manifest, 'values.yaml': values })).lines).toEqual([
    '2 documents checked: 0 errors, 0 warnings',
  ]);
});
