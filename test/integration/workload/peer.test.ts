import { describe, expect, test } from 'vitest';
import { resources } from '../../../shared/kube/resources.ts';
import { eventually, useHerd } from '../../support/herd.ts';
import { peerBinary, startPeer } from '../../support/peer.ts';
import { configurations, manifests } from './peer-cases.ts';

/** All that the two operators may differ in: pgherd's annotations, and the order of keys inside a JSON value. */
function comparable({ spec }) {
  const { metadata, spec: pod } = structuredClone(spec.template);
  const annotations = Object.entries(metadata.annotations ?? {}).filter(([key]) => !key.startsWith('pgherd.io/'));
  const configuration = pod.containers[0].env.find(({ name }) => name === 'SPILO_CONFIGURATION');
  configuration.value = JSON.parse(configuration.value);
  return { ...spec, template: { metadata: { ...metadata, annotations: Object.fromEntries(annotations) }, spec: pod } };
}

describe.skipIf(!peerBinary).each(Object.entries(configurations))("beside Zalando's operator, %s", (_, config) => {
  const herd = useHerd({ services: false, config });
  const statefulSet = (name: string) => herd.kube.get(resources.StatefulSet, { namespace: herd.namespace, name });

  test('taking over changes no StatefulSet and replaces no pod', async () => {
    await herd.putSecret('pod-keys', { AWS_SECRET_ACCESS_KEY: 'x', b: 'y' });
    await herd.kubectl(['create', 'configmap', 'pod-env', '--from-literal=B=loses', '--from-literal=ZONE=a']);
    const peer = await startPeer(herd);
    const metadata = { labels: { tier: 'gold' }, annotations: { owner: 'ann', 'downscaler/uptime': 'always' } };
    const clusters = await Promise.all(
      Object.entries(manifests).map(([name, spec]) => herd.postgresql(name, spec, metadata)),
    );
    const theirs = await eventually(async () => {
      const found = await Promise.all(clusters.map(({ name }) => statefulSet(name)));
      expect(found, peer.log().slice(-3000)).not.toContain(undefined);
      return found;
    }).finally(() => peer.kill());

    // No controller runs here, so the test makes each first pod as the StatefulSet's would.
    for (const { metadata, spec } of theirs) {
      const { template } = structuredClone(spec);
      template.spec.volumes = [...(template.spec.volumes ?? []), { name: 'pgdata', emptyDir: {} }];
      template.spec.priorityClassName = undefined;
      await herd.kube.create(resources.Pod, {
        ...template,
        metadata: { ...template.metadata, name: `${metadata.name}-0` },
      });
    }
    await herd.start();

    for (const [index, cluster] of clusters.entries()) {
      await eventually(async () => expect((await cluster.get()).status.members).toHaveLength(1));
      const ours = await statefulSet(cluster.name);
      const pod = await herd.kube.get(resources.Pod, { namespace: herd.namespace, name: `${cluster.name}-0` });
      const stamp = 'pgherd.io/made-from';
      expect.soft(ours.metadata.uid, cluster.name).toBe(theirs[index].metadata.uid);
      expect.soft(comparable(ours), cluster.name).toEqual(comparable(theirs[index]));
      const stampOf = ({ annotations }) => Object.fromEntries(new URLSearchParams(annotations[stamp]));
      expect.soft(stampOf(pod.metadata), cluster.name).toEqual(stampOf(ours.spec.template.metadata));
    }
  });
});
