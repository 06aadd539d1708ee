// PGHERD_PEER is the path of a build of Zalando's operator v2.0.1. Tests that need it are skipped without it.
// It serves its API on every interface, so run them in a network namespace of their own, such as the bed's.
import { join } from 'node:path';
import { expect } from 'vitest';
import { reservePort } from '../../services/sandbox/ports.ts';
import { Server } from '../../services/sandbox/server.ts';
import { resources } from '../../shared/kube/resources.ts';
import { eventually, type Herd } from './herd.ts';

export const peerBinary = process.env.PGHERD_PEER;

if (!peerBinary) console.warn("Skipped: the tests beside Zalando's operator need PGHERD_PEER, the path of its binary.");

/** Starts it on the herd's namespace, with a copy of the herd's configuration. Without `sql` it sends none. */
export async function startPeer(herd: Herd, { sql = false, config = {} } = {}) {
  const port = await reservePort();
  const namespace = herd.operatorNamespace;
  const { data } = await herd.kube.get(resources.ConfigMap, { namespace, name: 'pgherd' });
  await herd.kube.apply(resources.ConfigMap, {
    metadata: { namespace, name: 'postgres-operator' },
    data: { ...data, api_port: String(port), enable_crd_registration: 'false', ...config },
  });
  const env = {
    CONFIG_MAP_NAME: `${namespace}/postgres-operator`,
    OPERATOR_NAMESPACE: namespace,
    WATCHED_NAMESPACE: herd.namespace,
    CRD_READY_WAIT_INTERVAL: '100ms',
  };
  const access = ['-outofcluster', '-kubeconfig', herd.api.kubeconfig, '-kubeqps=500'];
  const peer = new Server({
    name: "Zalando's operator",
    command: peerBinary,
    args: [...access, '-noteamsapi', ...(sql ? [] : ['-nodatabaseaccess'])],
    logFile: join(herd.dir, `peer-${port}.log`),
    spawnOptions: { env },
    probe: async () => expect(peer.log()).toContain('started working in background'),
  });
  await peer.start();
  herd.others.push(peer);

  /** Waits until it has been through this many clusters. */
  const finished = (what: 'created' | 'synced', clusters = 1) =>
    eventually(
      () => expect(peer.log().split(`cluster has been ${what}`).length - 1, peer.log().slice(-3000)).toBe(clusters),
      { timeout: 180_000, interval: 500 },
    );
  return Object.assign(peer, { finished });
}
