import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { run } from '../../services/sandbox/programs.ts';
import { useBed } from './support/bed.ts';
import { image } from './support/images.ts';

const bed = useBed({ namespaces: ['restricted'], config: { enable_readiness_probe: 'true' } });

test('a pod that cannot be scheduled, or whose image is missing, says so', async () => {
  const huge = await bed.cluster('huge', { resources: { requests: { cpu: '9000' } } });
  const lost = await bed.cluster('lost', { dockerImage: 'localhost/bed/no-such-image:1' });
  await huge.condition('Stalled', { reason: 'Unschedulable', message: expect.stringContaining('Insufficient cpu') });
  await lost.condition('Stalled', { reason: 'ImageMissing', message: expect.stringContaining('no-such-image') });
  await lost.condition('Ready', { status: 'False' });
});

test('the restricted preset passes admission, with TLS, a sidecar and an init container', async () => {
  const namespace = bed.namespaces.restricted;
  await bed.kubectl(['label', 'namespace', namespace, 'pod-security.kubernetes.io/enforce=restricted']);
  const [key, certificate] = ['tls.key', 'tls.crt'].map((name) => join(bed.dir, name));
  await run(
    join(bed.bin, 'openssl'),
    `req -x509 -nodes -newkey rsa:2048 -subj /CN=ours -keyout ${key} -out ${certificate}`.split(' '),
  );
  await bed.putSecret(
    'db-tls',
    { 'tls.key': readFileSync(key, 'utf8'), 'tls.crt': readFileSync(certificate, 'utf8') },
    namespace,
  );

  const scratch = { name: 'scratch', mountPath: '/scratch' };
  const spec = {
    tls: { secretName: 'db-tls' },
    additionalVolumes: [{ ...scratch, targetContainers: ['all'], volumeSource: { emptyDir: {} } }],
    initContainers: [
      { name: 'prepare', image: image('busybox'), command: ['touch', '/scratch/prepared'], volumeMounts: [scratch] },
    ],
    sidecars: [{ name: 'idle', image: image('busybox'), args: ['sh', '-c', 'trap exit TERM; sleep 9999 & wait'] }],
  };
  // Tries that come before the pods' account would use up the StatefulSet's quick ones, which pgherd counts.
  const db = await bed.cluster('db', { ...spec, numberOfInstances: 0 }, { namespace });
  await db.ready();
  await db.patch({ spec: { numberOfInstances: 1 } });
  await db.condition('Stalled', { reason: 'PodRefused', message: expect.stringContaining('violates PodSecurity') });

  await db.patch({ spec: { podSecurity: 'restricted' } });
  await db.settled();
  await db.eventualSql('SELECT 1');
  const client = await db.connect();
  expect(client.connection.stream.getPeerCertificate().subject.CN).toBe('ours');
  await client.end();
  const inSidecar = ['exec', 'db-0', '--namespace', namespace, '--container', 'idle', '--'];
  expect(await bed.kubectl([...inSidecar, 'sh', '-c', 'echo $(id -u) $POSTGRES_USER $(ls /scratch)'])).toBe(
    '101 postgres prepared\n',
  );
});
