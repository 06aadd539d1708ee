import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { PassThrough } from 'node:stream';
import { PortForward } from '@kubernetes/client-node';
import type { KubeClient } from './client.ts';

export interface Tunnel {
  port: number;
  /** Why the latest connection could not be forwarded. */
  failure?: string;
  close(): void;
}

/** Forwards a free loopback port to a pod's. It does not keep the process alive. */
export async function forwardPort(
  kube: KubeClient,
  pod: { namespace: string; name: string },
  port: number,
): Promise<Tunnel> {
  const tunnel: Tunnel = { port: 0, close: () => server.close() };
  const server = createServer(async (socket) => {
    const fail = (reason: string) => {
      tunnel.failure = reason;
      socket.destroy();
    };
    socket.on('error', () => socket.destroy());
    const complaints = new PassThrough().on('data', (text) => fail(String(text)));
    try {
      const stream = await new PortForward(kube.kubeConfig).portForward(
        pod.namespace,
        pod.name,
        [port],
        socket,
        complaints,
        socket,
      );
      if (typeof stream === 'function') return;
      stream.on('close', () => socket.end());
      socket.on('close', () => stream.terminate());
    } catch (error) {
      fail((error as Error).message);
    }
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  tunnel.port = (server.address() as AddressInfo).port;
  return tunnel;
}
