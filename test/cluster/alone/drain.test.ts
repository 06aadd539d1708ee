import { expect, test } from 'vitest';
import { resources } from '../../../shared/kube/resources.ts';
import { eventually } from '../../support/eventually.ts';
import { useBed } from '../support/bed.ts';

const bed = useBed();

const evict = (name: string) =>
  bed.kube.request({
    method: 'POST',
    path: `/api/v1/namespaces/${bed.namespace}/pods/${name}/eviction`,
    query: { dryRun: 'All' },
    body: { apiVersion: 'policy/v1', kind: 'Eviction', metadata: { name } },
  });

test('a drain may evict a lone primary, but not one that has yet to hand over', async () => {
  const [pair, lone] = await Promise.all([bed.cluster('pair', { numberOfInstances: 2 }), bed.cluster('lone')]);
  const [{ primary }] = await Promise.all([pair.settled(), lone.settled()]);
  const node = (await pair.pod(primary)).spec.nodeName;
  const nodes = (await bed.kube.list(resources.Node)).map(({ metadata }) => metadata.name);
  await bed.kubectl(['cordon', ...nodes]);
  try {
    await pair.condition('WorkloadReady', {
      reason: 'NoCandidate',
      message: expect.stringContaining(`${node} is cordoned`),
    });
    await eventually(() => evict('lone-0'));
  } finally {
    await bed.kubectl(['uncordon', ...nodes]);
  }
  await expect(evict(primary)).rejects.toThrow('disruption budget');
  expect((await pair.settled()).primary).toBe(primary);
});
