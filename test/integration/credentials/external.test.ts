import { readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { resources } from '../../../shared/kube/resources.ts';
import { eventually, useHerd } from '../../support/herd.ts';
import { roleOf } from './support.ts';

const herd = useHerd({ postgres: true });
const canLogIn = (login) => herd.postgres.canLogIn(login);
const saying = (text) => expect.stringMatching(text);

test("a wrong administrator's password is named, and heals when its Secret is corrected", async () => {
  const admin = await herd.postgres.createAdmin();
  const cluster = await herd.external(
    'locked',
    { users: { locked: [] } },
    { admin: { ...admin, password: 'guess-1' } },
  );
  await cluster.condition('Ready', {
    reason: 'AuthenticationFailed',
    message: saying('password authentication failed'),
  });
  expect(await cluster.secret('locked')).toBeUndefined();
  await herd.putSecret('locked-admin', { password: '' });
  await cluster.condition('Ready', { reason: 'SecretInvalid' });
  await herd.putSecret('locked-admin', { password: admin.password });
  await cluster.ready();
  expect(herd.logs()).not.toContain('guess-1');
});

test('a server that is down is named, and its users are made when it is back', async () => {
  await herd.postgres.stop();
  const cluster = await herd.external('down', { users: { patient: [] } });
  await cluster.condition('Ready', { reason: 'ServerUnreachable', message: saying('ECONNREFUSED') });
  await expect
    .poll(() => herd.kubectl(['describe', 'externalpostgres', 'down']))
    .toMatch(/Warning\s+ServerUnreachable/);
  await herd.postgres.start();
  await cluster.ready();
  expect(await canLogIn(await cluster.credential('patient'))).toBe(true);
});

test('the default checks the certificate, against the authority that the manifest names', async () => {
  const cluster = await herd.external('tls', {
    users: { secure: [] },
    server: { host: 'localhost', sslMode: undefined },
  });
  await cluster.condition('Ready', { reason: 'ServerUnreachable', message: saying('certificate') });
  await herd.putSecret('authority', { 'ca.crt': await readFile(herd.postgres.caFile, 'utf8') });
  await cluster.edit({ server: { caSecret: 'authority' } });
  expect((await cluster.credential('secure')).uri).toMatch(/@localhost:\d+\/postgres\?sslmode=verify-full$/);
});

test("settings stored on a database do not redirect pgherd's statements", async () => {
  await herd.postgres.sql('CREATE ROLE tenant');
  await herd.postgres.sql('CREATE DATABASE tenants OWNER tenant');
  const shadow = `
    CREATE FUNCTION public.pg_is_in_recovery() RETURNS boolean LANGUAGE sql AS 'SELECT true';
    ALTER DATABASE tenants SET search_path = public, pg_catalog;
    ALTER DATABASE tenants SET role = tenant`;
  await herd.postgres.sql(shadow, { database: 'tenants' });
  const cluster = await herd.external('shadowed', { users: { safe: [] }, server: { database: 'tenants' } });
  await cluster.ready();
  expect(await roleOf(herd, 'safe')).toBeDefined();
});

test('three workers agree on one password for each user of a new cluster', async () => {
  await Promise.all([herd.start(['worker']), herd.start(['worker'])]);
  const names = Array.from({ length: 50 }, (_, index) => `racer${index}`);
  const recorded = herd.record();
  const cluster = await herd.external('race', { users: Object.fromEntries(names.map((name) => [name, []])) });
  for (let round = 0; round < 10; round++) await cluster.annotate({ 'pgherd.io/reconcile': String(round) });
  await cluster.ready();
  await herd.idle();
  for (const name of names) expect(await canLogIn(await cluster.credential(name))).toBe(true);
  expect(
    recorded
      .sqlWrites()
      .join()
      .match(/"racer\d+" PASSWORD/g),
  ).toHaveLength(names.length);
  const secrets = await herd.kube.list(resources.Secret, { namespace: herd.namespace });
  expect(secrets.filter(({ metadata }) => metadata.name.includes('pending'))).toEqual([]);
});

test('loopback is refused unless it is listed, whatever name leads there', async () => {
  await herd.configure({ external_allowed_hosts: null });
  const cluster = await eventually(async () => {
    const [first] = await herd.kube.list(resources.ExternalPostgres, { namespace: herd.namespace });
    expect(first.status.conditions).toContainEqual(expect.objectContaining({ reason: 'HostNotAllowed' }));
    return herd.external('near', { users: { near: [] }, server: { host: 'localhost' } });
  });
  await cluster.condition('Ready', { reason: 'HostNotAllowed', message: saying('localhost .* is a loopback address') });
  expect(await roleOf(herd, 'near')).toBeUndefined();
  await herd.configure({ external_allowed_hosts: '127.0.0.0/8' });
  await cluster.ready();
});
