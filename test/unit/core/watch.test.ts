import { once } from 'node:events';
import { createServer } from 'node:http';
import { KubeConfig } from '@kubernetes/client-node';
import { pino } from 'pino';
import { expect, onTestFinished, test } from 'vitest';
import { KubeClient } from '../../../shared/kube/client.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { listAndWatch } from '../../../shared/kube/watch.ts';

test('a watch that expires while its stream is still open lists again, and leaves no error unhandled', async () => {
  const server = createServer(({ url }, response) => {
    if (url?.includes('watch=')) response.write(`${JSON.stringify({ type: 'ERROR', object: { code: 410 } })}\n`);
    else response.end(JSON.stringify({ items: [], metadata: { resourceVersion: '1' } }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const config = new KubeConfig();
  const cluster = { name: 'test', server: `http://127.0.0.1:${server.address().port}`, skipTLSVerify: true };
  config.loadFromClusterAndUser(cluster, { name: 'test' });

  const stopping = new AbortController();
  let lists = 0;
  const handler = { onListed() {}, onChange() {}, onListEnd: () => ++lists === 3 && stopping.abort() };
  const options = { log: pino({ enabled: false }), signal: stopping.signal };
  await listAndWatch(new KubeClient(config), resources.Secret, {}, handler, options);
  expect(lists).toBe(3);
});
