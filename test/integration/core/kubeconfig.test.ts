import { once } from 'node:events';
import { copyFileSync, mkdtempSync, writeFileSync } from 'node:fs';
import { get } from 'node:https';
import { delimiter, join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { expect, inject, onTestFinished, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { KubeClient } from '../../../shared/kube/client.ts';
import { loadKubeConfig } from '../../../shared/kube/kubeconfig.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { useHerd } from '../../support/herd.ts';

const herd = useHerd();

function save(text: string) {
  const file = join(mkdtempSync(join(inject('scratch'), 'kubeconfig-')), 'file');
  writeFileSync(file, text);
  return file;
}

function configOf({ cluster = {}, user = { token: herd.api.token }, context = 'here' } = {}) {
  const { url, caFile } = herd.api;
  return stringify({
    'current-context': context,
    clusters: [{ name: 'api', cluster: { server: url, 'certificate-authority': caFile, ...cluster } }],
    users: [{ name: 'me', user }],
    contexts: [{ name: context, context: { cluster: 'api', user: 'me' } }],
  });
}

async function expectAccess(kubeConfig) {
  const namespace = await new KubeClient(kubeConfig).get(resources.Namespace, { name: herd.namespace });
  expect(namespace.metadata.name).toBe(herd.namespace);
}

/** A plugin that names no expiry, and whose first token the server no longer takes. */
function withExpiredToken() {
  const answer = (token) => JSON.stringify({ kind: 'ExecCredential', status: { token } });
  const args = ['-c', 'cat "$0" && cp "$1" "$0"', save(answer('expired')), save(answer(herd.api.token))];
  return save(configOf({ user: { exec: { command: 'sh', args } } }));
}

test('merge keys are followed', async () => {
  const text = `
current-context: here
clusters:
  - { name: base, cluster: &base { server: "https://127.0.0.1:1", certificate-authority: "${herd.api.caFile}" } }
  - { name: api, cluster: { <<: *base, server: "${herd.api.url}" } }
users: [{ name: me, user: { token: "${herd.api.token}" } }]
contexts: [{ name: here, context: { cluster: api, user: me } }]`;
  await expectAccess(loadKubeConfig({ file: save(text) }));
});

test('of the files in KUBECONFIG the first wins, and a missing one is skipped', async () => {
  const other = save(configOf({ user: { token: 'wrong' }, context: 'elsewhere' }));
  vi.stubEnv('KUBECONFIG', [`${other}.missing`, save(configOf()), other].join(delimiter));
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(loadKubeConfig().currentContext).toBe('here');
  expect(loadKubeConfig({ context: 'elsewhere' }).currentContext).toBe('elsewhere');
  await expectAccess(loadKubeConfig());
});

test('an unreadable file is named or described, and never quoted', () => {
  const file = save('users: [{ token: hunter2');
  expect(() => loadKubeConfig({ file })).toThrow(/^cannot read the kubeconfig: it is empty or malformed$/);
  expect(() => loadKubeConfig({ file: `${file}.missing` })).toThrow(`ENOENT for ${file}.missing`);
});

test('the options that exec and port-forward connect with follow a replaced CA', async () => {
  const ca = save(rootCertificates[0]);
  const kubeConfig = loadKubeConfig({ file: save(configOf({ cluster: { 'certificate-authority': ca } })) });
  const connect = async () => {
    const options = {};
    await kubeConfig.applyToHTTPSOptions(options);
    const [response] = await once(get(`${herd.api.url}/version`, options), 'response');
    return response.resume().statusCode;
  };
  await expect(connect()).rejects.toThrow(/certificate/);
  copyFileSync(herd.api.caFile, ca);
  expect(await connect()).toBe(200);
});

test('an exec plugin runs again when the API server refuses its token', async () => {
  await expectAccess(loadKubeConfig({ file: withExpiredToken() }));
});

test('an exec plugin runs again when the dashboard refuses its token', async () => {
  const env = { KUBECONFIG: withExpiredToken(), PGHERD_DASHBOARD_URL: herd.pgherd.url };
  expect(await herd.cli(['history', '-n', herd.namespace], { env })).toMatchObject({ code: 0 });
});
