import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createCertificates } from '../../../services/sandbox/certificates.ts';
import { reservePort } from '../../../services/sandbox/ports.ts';
import { createRedis } from '../../../services/sandbox/redis.ts';
import { eventually, useHerd } from '../../support/herd.ts';

const herd = useHerd({ services: false });

test("an outside Redis works over TLS, only once its authority is trusted as the chart's caSecret does it", async () => {
  const dir = join(herd.dir, 'outside');
  const { caFile, certFile, keyFile } = await createCertificates(herd.bin, dir);
  const port = await reservePort();
  const tls = ['--tls-port', `${port}`, '--tls-cert-file', certFile, '--tls-key-file', keyFile];
  const user = ['--user', 'pgherd', 'on', '>p@ss/word', '~*', '&*', '+@all'];
  const redis = await createRedis({ bin: herd.bin, dir, args: [...tls, '--tls-auth-clients', 'no', ...user] });
  onTestFinished(() => redis.stop());
  await redis.start();
  const REDIS_URL = `rediss://pgherd:${encodeURIComponent('p@ss/word')}@localhost:${port}`;

  const doubting = await herd.start(['dispatcher'], { env: { REDIS_URL }, wait: false });
  await eventually(() => expect(doubting.log()).toContain('certificate'));
  await doubting.kill();

  await herd.start([], { env: { REDIS_URL, NODE_EXTRA_CA_CERTS: caFile } });
  await (await herd.postgresql('db')).ready();
});
