import { execFileSync } from 'node:child_process';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { defaultConfig } from '../../../shared/contract/config/index.ts';
import { addressRefusal } from '../../../shared/domain/allowed-hosts.ts';
import { connectionDetails } from '../../../shared/domain/credentials/connection.ts';
import {
  isSecretName,
  nextDatedLogin,
  parseDatedLogin,
  templatedSecretName,
} from '../../../shared/domain/credentials/names.ts';
import { renderTemplate } from '../../../shared/domain/credentials/template.ts';
import { formatComment, parseComment } from '../../../shared/domain/roles/marker.ts';
import { seedOr } from '../../support/seed.ts';

const awkward = fc.constantFrom(...`'"\\$\`:@/?#%&=+ {}\n`, '{host}', '$&', 'é', '名', '😀');
const text = fc.string({ unit: fc.oneof(awkward, fc.constantFrom(...'aZ0_-.')), minLength: 1, maxLength: 20 });
const holds = (property, numRuns = 300) => fc.assert(property, { seed: seedOr(5), numRuns });

test('a URI gives back the login and the database that went into it', async () => {
  const cluster = {
    kind: 'ExternalPostgres',
    spec: { server: { host: '2001:db8::1', port: 5433, sslMode: 'require' } },
  };
  const database = text.map((name) => `d${name}`);
  await holds(
    fc.property(text, text, database, (username, password, dbname) => {
      const { keys } = connectionDetails(cluster, defaultConfig, { username, password }, dbname);
      const uri = new URL(keys.uri);
      const parts = [uri.username, uri.password, uri.pathname.slice(1), uri.host].map(decodeURIComponent);
      expect(parts).toEqual([username, password, dbname, '[2001:db8::1]:5433']);
      const { searchParams } = new URL(keys['jdbc-uri'].slice('jdbc:'.length));
      expect(Object.fromEntries(searchParams)).toEqual({ user: username, password, sslmode: 'require' });
    }),
  );
});

test('no value escapes the encoding of a template, or is expanded again', async () => {
  await holds(
    fc.property(text, (password) => {
      const render = (template) => renderTemplate(template, { password, host: 'db' });
      expect(render('{password}')).toBe(password);
      expect(JSON.parse(render('{"a":{"b":{password:json}}}'))).toEqual({ a: { b: password } });
      expect(decodeURIComponent(render('{password:url}'))).toBe(password);
      expect(execFileSync('sh', ['-c', render('printf %s {password:shell}')]).toString()).toBe(password);
    }),
    60,
  );
  expect(renderTemplate('{password:libpq} {password:pgpass}', { password: "a:'\\" })).toBe("'a:\\'\\\\' a\\:'\\\\");
});

test("any role has a valid Secret name, and any comment survives beside the role's marker", async () => {
  await holds(
    fc.property(text, text, (role, note) => {
      expect(isSecretName(templatedSecretName({ kind: 'postgresql', name: 'db' }, defaultConfig, role))).toBe(true);
      const marker = { owner: 'postgresql/default/db', origin: 'manifest', memberOf: [role] };
      expect(parseComment(formatComment(note, marker))).toEqual({ note, marker });
      expect(parseComment(note)).toEqual({ note, marker: undefined });
    }),
  );
});

test('dated logins count on within a day, and look-alikes are none', () => {
  const now = new Date('2030-04-05T23:00:00Z');
  expect(nextDatedLogin('app', 'app300404_7', now, () => false)).toBe('app300405');
  expect(nextDatedLogin('app', 'app300405_7', now, (name) => name === 'app300405_8')).toBe('app300405_9');
  for (const name of ['app_reporting240101', 'app1240101', 'app241301', 'app24010', 'apx240101'])
    expect(parseDatedLogin('app', name)).toBeUndefined();
});

test.each([
  ['db.example.com', '10.1.2.3', [], true],
  ['db.example.com', '127.0.0.1', [], false],
  ['db.example.com', '0.0.0.0', [], false],
  ['db.example.com', '::ffff:127.0.0.1', ['*'], false],
  ['db.example.com', '127.0.0.1', ['*.example.com', '0.0.0.0/0', '::/0'], false],
  ['localhost', '::1', ['localhost'], true],
  ['db.example.com', '127.0.0.2', ['127.0.0.0/8'], true],
  ['db.example.com', '169.254.7.7', [], false],
  ['db.example.com', '169.254.7.7', ['db.example.com', '0.0.0.0/0', '169.254.0.0/8'], false],
  ['db.example.com', '::ffff:a9fe:707', [], false],
  ['db.example.com', 'fe80::1%eth0', [], false],
  ['169.254.7.7', '169.254.7.7', ['169.254.7.7'], true],
  ['DB.Example.com.', '10.1.2.3', ['*.example.com'], true],
  ['db.notexample.com', '10.1.2.3', ['*.example.com'], false],
  ['db.example.com', '10.1.2.3', ['10.0.0.0/8'], true],
  ['db.example.com', '192.0.2.1', ['10.0.0.0/8', '192.0.2.0/x'], false],
])('%s at %s under %j is allowed: %s', (host, address, allowed, expected) => {
  expect(addressRefusal(host, address, allowed) === undefined).toBe(expected);
});
