// The bed's default StorageClass: one directory and one `local` PersistentVolume per claim. Sizes are not enforced.
import { chmodSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { request } from 'node:https';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const [server, pki, root, node] = process.argv.slice(2);
const tls = {
  ca: readFileSync(`${pki}/ca.crt`),
  cert: readFileSync(`${pki}/admin.crt`),
  key: readFileSync(`${pki}/admin.key`),
};
const provisioner = 'bed.test/directory';
const storageClassName = 'standard';

async function api(method, path, body) {
  const headers = { 'content-type': 'application/json' };
  const response = await new Promise((resolve, reject) =>
    request(server + path, { method, headers, ...tls }, resolve)
      .on('error', reject)
      .end(body && JSON.stringify(body)),
  );
  const result = await json(response);
  if (response.statusCode >= 400 && result.reason !== 'AlreadyExists')
    throw new Error(`${method} ${path}: ${result.message}`);
  return result;
}

async function reconcile() {
  for (const {
    metadata: { name, namespace, uid },
    spec,
  } of (await api('GET', '/api/v1/persistentvolumeclaims')).items) {
    if (spec.volumeName || spec.storageClassName !== storageClassName) continue;
    const path = `${root}/pvc-${uid}`;
    mkdirSync(path, { recursive: true });
    chmodSync(path, 0o777);
    await api('POST', '/api/v1/persistentvolumes', {
      metadata: { name: `pvc-${uid}`, annotations: { 'pv.kubernetes.io/provisioned-by': provisioner } },
      spec: {
        storageClassName,
        accessModes: spec.accessModes,
        capacity: spec.resources.requests,
        claimRef: { name, namespace, uid },
        persistentVolumeReclaimPolicy: 'Delete',
        local: { path },
        nodeAffinity: {
          required: {
            nodeSelectorTerms: [
              { matchExpressions: [{ key: 'kubernetes.io/hostname', operator: 'In', values: [node] }] },
            ],
          },
        },
      },
    });
  }
  for (const { metadata, spec, status } of (await api('GET', '/api/v1/persistentvolumes')).items) {
    if (metadata.annotations?.['pv.kubernetes.io/provisioned-by'] !== provisioner) continue;
    if (status.phase !== 'Released' || spec.persistentVolumeReclaimPolicy !== 'Delete') continue;
    rmSync(`${root}/${metadata.name}`, { recursive: true, force: true });
    await api('DELETE', `/api/v1/persistentvolumes/${metadata.name}`);
  }
}

await api('POST', '/apis/storage.k8s.io/v1/storageclasses', {
  metadata: { name: storageClassName, annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } },
  provisioner,
  allowVolumeExpansion: true,
});
for (;;) {
  await reconcile().catch((error) => console.error(error.message));
  await sleep(300);
}
