import { expect, test } from 'vitest';
import { plain, table } from '../../../services/cli/output.ts';
import { isLocal, objectionTo } from '../../../services/dashboard/auth/guards.ts';

const request = (hostname: string, headers = {}, method = 'GET') => ({
  method,
  hostname,
  headers: { host: hostname, ...headers },
});

test.each([
  ['localhost', true],
  ['10.0.0.7', true],
  ['[::1]', true],
  ['dashboard', true],
  ['pgherd-dashboard.pgherd.svc.cluster.local', true],
  ['HERD.example.com', true],
  ['example.com', false],
  ['localhost.example.com', false],
  ['127.0.0.1.example.com', false],
  ['a.svc.example.com', false],
])('the host name %s passes: %s', (hostname, passes) => {
  expect(objectionTo(request(hostname), ['herd.example.com']) === undefined).toBe(passes);
});

test.each([
  ['POST', {}, true],
  ['POST', { 'sec-fetch-site': 'same-origin', origin: 'https://behind-a-proxy.example.com' }, true],
  ['POST', { origin: 'http://localhost' }, true],
  ['POST', { origin: 'http://localhost:3000' }, false],
  ['POST', { origin: 'null' }, false],
  ['POST', { 'sec-fetch-site': 'cross-site', 'sec-fetch-mode': 'navigate' }, false],
  ['GET', { 'sec-fetch-site': 'cross-site', 'sec-fetch-mode': 'navigate' }, true],
  ['GET', { 'sec-fetch-site': 'same-site', 'sec-fetch-mode': 'no-cors' }, false],
])('%s with %j passes: %s', (method, headers, passes) => {
  expect(objectionTo(request('localhost', headers, method), []) === undefined).toBe(passes);
});

test.each([
  ['127.0.0.1', 'localhost', {}, true],
  ['::ffff:127.0.0.1', '127.0.0.1', {}, true],
  ['10.0.0.7', 'localhost', {}, false],
  // Istio's sidecar.
  ['127.0.0.6', 'localhost', {}, false],
  ['127.0.0.1', '10.0.0.7', {}, false],
  ['127.0.0.1', 'localhost', { 'x-forwarded-for': '10.0.0.7' }, false],
  [undefined, 'localhost', {}, false],
])('a request from %s for %s with %j is local: %s', (address, hostname, headers, local) => {
  expect(isLocal(request(hostname, headers), address)).toBe(local);
});

test("a server's text can neither steer the terminal nor fake a row", () => {
  expect(plain('a\u001b[2Jb\u009b\u202ec')).toBe('a [2Jb c');
  expect(
    table([
      ['NAME', 'CAUSE'],
      ['shop', 'bad\nother   Ready'],
    ]),
  ).toBe('NAME   CAUSE\nshop   bad other   Ready');
});
