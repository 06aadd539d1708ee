import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { expect, onTestFinished, test } from 'vitest';
import { KubeClient } from '../../../shared/kube/client.ts';
import { loadKubeConfig } from '../../../shared/kube/kubeconfig.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { useHerd } from '../../support/herd.ts';

const herd = useHerd({ services: false });

test('requests go out over HTTP/1.1, although the API server prefers HTTP/2', async () => {
  const protocols = new Set();
  const record = ({ socket }) => protocols.add(socket.alpnProtocol);
  subscribe('undici:client:connected', record);
  onTestFinished(() => void unsubscribe('undici:client:connected', record));

  const kube = new KubeClient(loadKubeConfig({ file: herd.api.kubeconfig }));
  await kube.get(resources.Namespace, { name: herd.namespace });
  expect([...protocols]).toEqual(['http/1.1']);
});
