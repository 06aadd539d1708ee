import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { eventually } from '../support/herd.ts';
import { useBed } from './support/bed.ts';
import { image } from './support/images.ts';
import { patient } from './support/running-cluster.ts';

const bed = useBed({
  config: {
    logical_backup_docker_image: image('logical-backup'),
    logical_backup_s3_bucket: 'dumps',
    logical_backup_s3_access_key_id: 'AKIATEST',
    logical_backup_s3_secret_access_key: 'secret',
  },
});

/** Takes uploads as an S3 bucket would. */
async function startBucket(host: string) {
  const uploads = [];
  const server = createServer(async (request, response) => {
    uploads.push({ path: request.url, authorization: request.headers.authorization, body: await buffer(request) });
    response.end();
  });
  await once(server.listen(0, host), 'listening');
  onTestFinished(() => void server.close());
  return { uploads, endpoint: `http://${host}:${(server.address() as AddressInfo).port}` };
}

test("the CronJob's dump restores into another cluster, and status has the time of the backup", async () => {
  const db = await bed.cluster('db', { users: { app: [] }, databases: { shop: 'app' } });
  const copy = await bed.cluster('copy');
  await db.eventualSql('CREATE TABLE orders AS SELECT generate_series(1, 1000) AS id', { as: 'app', database: 'shop' });

  const [{ status }] = await db.pods();
  const [{ here }] = await db.sql('SELECT host(inet_client_addr()) AS here', { host: status.podIP });
  const { uploads, endpoint } = await startBucket(here);
  await bed.configure({ logical_backup_s3_endpoint: endpoint });
  await db.edit({ enableLogicalBackup: true });
  await expect.poll(() => bed.kubectl(['get', 'cronjob', 'logical-backup-db', '-o', 'json'])).toContain(endpoint);
  await bed.kubectl(['create', 'job', 'now', '--from=cronjob/logical-backup-db']);

  await eventually(
    async () => expect((await db.status()).backup).toEqual({ lastSuccess: expect.any(String) }),
    patient,
  );
  const [{ path, authorization, body }] = uploads;
  expect(path).toMatch(new RegExp(`^/dumps/spilo/db/${db.uid}/logical_backups/\\d+\\.sql\\.gz$`));
  expect(authorization).toContain('Credential=AKIATEST/');

  await copy.settled();
  await bed.kubectl(
    ['exec', '-i', 'copy-0', '--', 'psql', '--quiet', '--username=postgres'],
    gunzipSync(body).toString(),
  );
  const restored = await copy.eventualSql('SELECT count(*)::int FROM orders', {
    as: await db.credential('app'),
    database: 'shop',
  });
  expect(restored).toEqual([{ count: 1000 }]);
});
