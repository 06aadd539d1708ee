import type { ManagedCluster } from '../../../../shared/contract/cluster.ts';
import { describeProblem } from '../../../../shared/contract/problem.ts';
import { baseLabels } from '../../../../shared/domain/child-metadata.ts';
import { done, type Outcome, stalled, waiting } from '../../../../shared/domain/outcome.ts';
import { whyNoSql } from '../../../../shared/domain/sql-access.ts';
import { applicationOf, eventStream } from '../../../../shared/domain/streams/event-stream.ts';
import { desiredSlots, slotName } from '../../../../shared/domain/streams/slots.ts';
import { allFinished } from '../../../../shared/kube/children.ts';
import { unless } from '../../../../shared/kube/errors.ts';
import { resources } from '../../../../shared/kube/resources.ts';
import type { Job, JobContext } from '../../job.ts';
import { withServer } from '../../sql/server.ts';
import { syncReplication } from './replication.ts';

/** Change data capture. It never holds up Ready, since applications are served without it. */
export const streams: Job = {
  async run(context) {
    const { cluster } = context;
    if (cluster.kind !== 'postgresql') return done();
    return { ...(await syncStreams({ ...context, cluster })), serving: true };
  },
};

const retryMs = 15_000;

/** Tables and the CRD often come with what is deployed after the cluster, which a failed status would hold back. */
function postponed({ now }: JobContext, reason: string, warnings: string[]): Outcome {
  return done({ reason, message: warnings.join('; '), warnings, recheck: new Date(now.getTime() + retryMs) });
}

async function syncStreams(context: JobContext<ManagedCluster>): Promise<Outcome> {
  const { cluster, config, kube, children } = context;
  const declared = cluster.spec.streams ?? [];
  const applications = [...new Set(declared.map(({ applicationId }) => applicationId))];
  const selection = { namespace: cluster.namespace, labels: baseLabels(cluster, config) };
  const listed = await unless([403, 404], kube.list(resources.FabricEventStream, selection));
  // A slot that nobody reads would keep WAL until the disk is full.
  if (!listed && declared.length > 0)
    return postponed(context, 'NoStreamCRD', [
      'spec.streams needs the CRD fabriceventstreams.zalando.org to be installed, and the right to list its objects',
    ]);

  const live = listed ?? [];
  const withdrawn = live.filter((object) => !applications.includes(applicationOf(object) ?? ''));
  await allFinished(withdrawn.map((object) => children.remove(resources.FabricEventStream, object)));
  const obstacle = whyNoSql(cluster, config);
  if (obstacle) return done({ reason: 'Skipped', message: `no slot is made or removed, because ${obstacle}` });

  return withServer(context, async (server, primary) => {
    if (!primary) return done();
    const desired = desiredSlots(cluster);
    const { problems, readable } = await syncReplication(context, server, primary.pod, desired);
    const pending = declared.filter((stream) => !readable.has(slotName(stream)));
    const ready = applications.filter((id) => !pending.some(({ applicationId }) => applicationId === id));
    await allFinished(
      ready.map((id) => {
        const found = live.find((object) => applicationOf(object) === id);
        return children.apply(resources.FabricEventStream, eventStream(cluster, config, id, found), found);
      }),
    );
    if (desired.problems.length > 0)
      return stalled('InvalidStream', desired.problems.map(describeProblem).join('; '), { warnings: problems });
    if (problems.length > 0) return postponed(context, 'NotPublished', problems);
    const names = [...new Set(pending.map(slotName))].join(', ');
    return pending.length > 0
      ? waiting('NoSlot', `Patroni has not made ${names} yet; it needs wal_level logical`)
      : done();
  });
}
