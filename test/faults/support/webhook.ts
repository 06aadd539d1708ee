import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { createCertificates } from '../../../services/sandbox/certificates.ts';
import { loopback, reservePort } from '../../../services/sandbox/ports.ts';
import { resource } from '../../../shared/kube/resources.ts';
import type { Stack } from './stack.ts';

const configurations = resource('admissionregistration.k8s.io/v1', 'MutatingWebhookConfiguration');

/** Applies a JSON patch to every Service that is written in the stack's namespace. Returns its removal. */
export async function startWebhook({ bin, dir, kube, namespace }: Stack, patchFor: (service) => object[]) {
  const { caFile, certFile, keyFile } = await createCertificates(bin, join(dir, 'webhook'));
  const server = createServer({ cert: readFileSync(certFile), key: readFileSync(keyFile) }, async (call, answer) => {
    const { request, ...review } = await json(call);
    const patch = btoa(JSON.stringify(patchFor(request.object)));
    const response = { uid: request.uid, allowed: true, patchType: 'JSONPatch', patch };
    answer.setHeader('content-type', 'application/json').end(JSON.stringify({ ...review, response }));
  });
  const port = await reservePort();
  await once(server.listen(port, loopback).unref(), 'listening');
  const webhook = {
    name: 'meddler.example.com',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    clientConfig: { url: `https://${loopback}:${port}`, caBundle: readFileSync(caFile, 'base64') },
    namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
    rules: [{ apiGroups: [''], apiVersions: ['v1'], resources: ['services'], operations: ['CREATE', 'UPDATE'] }],
  };
  const { metadata } = await kube.create(configurations, { metadata: { name: namespace }, webhooks: [webhook] });
  return () => kube.delete(configurations, metadata);
}
