// PGHERD_PEER is the path of a build of Zalando's operator v2.0.1. Tests that need it are skipped without it.
// It serves its API on every interface, so run them in a network namespace of their own, such as the bed's.
import { join } from 'node:path';
import { expect } from 'vitest';
import { reservePort } from '../../services/sandbox/ports.ts';
import { Server } from '../../services/sandbox/server.ts';
import type { Herd } from './herd.ts';

export const peerBinary = process.env.PGHERD_PEER;

export async function startPeer(herd: Herd) {
  await herd.configure({ api_port: String(await reservePort()), enable_crd_registration: 'false' });
  const env = {
    CONFIG_MAP_NAME: `${herd.operatorNamespace}/pgherd`,
    OPERATOR_NAMESPACE: herd.operatorNamespace,
    WATCHED_NAMESPACE: herd.namespace,
    CRD_READY_WAIT_INTERVAL: '100ms',
  };
  const peer = new Server({
    name: "Zalando's operator",
    command: peerBinary,
    args: ['-outofcluster', '-kubeconfig', herd.api.kubeconfig, '-nodatabaseaccess', '-noteamsapi', '-kubeqps=500'],
    logFile: join(herd.dir, 'peer.log'),
    spawnOptions: { env },
    probe: async () => expect(peer.log()).toContain('started working in background'),
  });
  await peer.start();
  return peer;
}
