import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { keys } from '../../../shared/event-log/keys.ts';
import { appending, lastEntryId } from '../../../shared/event-log/log.ts';
import { loadFleet, replayFleet, trimBefore } from '../../../shared/event-log/projection.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { eventually, useHerd } from '../../support/herd.ts';
import { eventsAfter, followHistory } from '../../support/history.ts';

const serviceOf = (herd, name) => herd.kube.get(resources.Service, { namespace: herd.namespace, name });

describe('in one process', () => {
  const herd = useHerd({ config: { inherited_annotations: 'environment' } });

  test('a new cluster runs each job once and gets one status write: its own writes wake nothing', async () => {
    await (await herd.postgresql('first')).ready();
    await herd.idle();
    const [history, recording] = [await followHistory(herd.redis), herd.record()];
    const { status, metadata } = await (await herd.postgresql('second', { users: { app: [] } })).ready();
    await herd.idle();
    const jobs = (await history.jobs()).map(({ job }) => job);
    expect(jobs).toEqual([...new Set(jobs)]);
    expect((await recording.kubeWrites()).filter(({ resource }) => resource === 'postgresqls/status')).toHaveLength(1);
    expect(status).toMatchObject({ PostgresClusterStatus: 'Running', observedGeneration: 1 });
    expect(metadata.finalizers).toEqual(['postgres-operator.acid.zalan.do']);
  });

  test('an edit reaches only the queues that it affects, and the others do not hold the generation back', async () => {
    const db = await herd.postgresql('routed');
    await db.ready();
    await herd.idle();
    const history = await followHistory(herd.redis);
    const { status } = await db.edit({ serviceAnnotations: { secret: 'hunter2' } });
    await db.annotate({ unrelated: 'hunter2' });
    await herd.idle();
    expect(await history.jobKinds()).toEqual(['service-reconcile']);
    expect(status.observedGeneration).toBe(2);
    expect(status.conditions.map(({ observedGeneration }) => observedGeneration)).toEqual(
      status.conditions.map(() => 2),
    );

    const events = await history.events();
    expect(JSON.stringify(events)).not.toContain('hunter2');
    const edit = events.find(({ type }) => type === 'ServicesChanged');
    expect(edit).toMatchObject({ actor: 'test', digests: { 'spec.serviceAnnotations': expect.any(String) } });
    expect(herd.pgherd.records()).toContainEqual(
      expect.objectContaining({ cluster: `${herd.namespace}/routed`, job: 'service-reconcile', event: edit.id }),
    );
  });

  test('an edit that no job cares about still moves the generation', async () => {
    const db = await herd.postgresql('idle-edit');
    await db.ready();
    expect((await db.edit({ logicalBackupSchedule: '0 1 * * *' })).status.observedGeneration).toBe(2);
  });

  test('a converged cluster that is reconciled again writes nothing', async () => {
    const db = await herd.postgresql('converged', { users: { app: [] }, enableMasterLoadBalancer: true });
    await db.ready();
    await herd.idle();
    const [history, recording] = [await followHistory(herd.redis), herd.record()];
    await db.annotate({ 'pgherd.io/reconcile': 'now' });
    await expect
      .poll(history.jobKinds)
      .toEqual(expect.arrayContaining(['secret-sync', 'service-reconcile', 'workload']));
    await herd.idle();
    expect(await recording.kubeWrites()).toEqual([]);
  });

  test('a restart over an unchanged fleet makes no jobs', async () => {
    await herd.idle();
    await herd.pgherd.stop();
    const history = await followHistory(herd.redis);
    await herd.pgherd.start();
    await herd.idle();
    expect(await history.events()).toEqual([]);
  });

  test('what changed while pgherd was down is found at its start', async () => {
    const [edited, damaged] = [await herd.postgresql('edited'), await herd.postgresql('damaged')];
    await Promise.all([edited.ready(), damaged.ready()]);
    await herd.idle();
    await herd.pgherd.stop();
    await edited.annotate({ environment: 'prod' });
    await herd.kube.delete(resources.Service, (await serviceOf(herd, 'damaged')).metadata);
    const history = await followHistory(herd.redis);
    await herd.pgherd.start();
    await herd.idle();
    expect((await serviceOf(herd, 'edited')).metadata.annotations.environment).toBe('prod');
    expect(await serviceOf(herd, 'damaged')).toBeDefined();
    expect(new Set((await history.jobs()).map(({ cluster }) => cluster.name))).toEqual(new Set(['edited', 'damaged']));
  });

  test('after Redis is flushed the fleet is rebuilt without a write, and edits go on', async () => {
    await herd.idle();
    const { size } = (await loadFleet(herd.redis)).clusters;
    const recording = herd.record();
    await herd.redis.flushall();
    await eventually(async () => (await loadFleet(herd.redis)).clusters.size === size);
    await herd.idle();
    expect(await recording.kubeWrites()).toEqual([]);
    await (await herd.postgresql('after-flush')).ready();
  });

  test('a paused cluster is left alone until it is resumed', async () => {
    const db = await herd.postgresql('paused');
    await db.ready();
    await db.annotate({ 'pgherd.io/paused': 'true' });
    await db.patch({ spec: { serviceAnnotations: { edited: 'meanwhile' } } });
    await db.condition('Ready', { status: 'False', reason: 'Paused' });
    await herd.idle();
    expect((await serviceOf(herd, 'paused')).metadata.annotations).not.toHaveProperty('edited');
    await db.annotate({ 'pgherd.io/paused': null });
    await db.ready();
    expect((await serviceOf(herd, 'paused')).metadata.annotations.edited).toBe('meanwhile');
  });

  test("another controller's manifest is ignored until it is handed over", async () => {
    const db = await herd.postgresql('theirs', {}, { annotations: { 'acid.zalan.do/controller': 'other' } });
    await herd.idle();
    expect(await serviceOf(herd, 'theirs')).toBeUndefined();
    await db.annotate({ 'acid.zalan.do/controller': null });
    await db.ready();
  });

  test('an invalid manifest says why, in its status and an Event, and heals when fixed', async () => {
    const db = await herd.postgresql('invalid', { allowedSourceRanges: ['everywhere'] });
    await db.condition('Ready', {
      status: 'False',
      reason: 'InvalidManifest',
      message: expect.stringContaining('allowedSourceRanges'),
    });
    expect((await db.get()).status.PostgresClusterStatus).toBe('Invalid');
    await eventually(async () =>
      expect(await herd.kubectl(['describe', 'postgresql', 'invalid'])).toMatch(/Warning\s+InvalidManifest/),
    );
    const { status } = await db.edit({ allowedSourceRanges: null });
    expect(status.PostgresClusterStatus).toBe('Running');
    expect(
      status.conditions.filter((condition) => condition.status !== 'True' || condition.type === 'Stalled'),
    ).toEqual([]);
  });
});

describe('as separate processes', () => {
  const herd = useHerd({ services: ['watcher'], env: { PGHERD_HISTORY_EVENTS: '100' } });
  let dispatcher;
  const leads = (watcher) => watcher.records().some(({ msg }) => msg === 'watching');

  test('work waits in the log and the queues until a dispatcher and workers for it come', async () => {
    const db = await herd.postgresql('patient');
    dispatcher = await herd.start(['dispatcher'], { env: { KUBECONFIG: undefined } });
    await herd.start(['worker'], { env: { PGHERD_QUEUES: 'service-reconcile' } });
    await expect.poll(() => serviceOf(herd, 'patient')).toBeDefined();
    expect(await db.secret('postgres')).toBeUndefined();
    await herd.start(['worker']);
    await db.ready();
  });

  test.each(['stop', 'kill'])('a standby takes over from a leader that ends by %s, and loses no edit', async (end) => {
    const leader = herd.processes.findLast(leads);
    const standby = await herd.start(['watcher']);
    expect(leads(standby)).toBe(false);
    await leader[end]();
    await (await herd.postgresql(`after-${end}`)).ready();
    await eventually(() => leads(standby));
  });

  test('the log is trimmed, and a replay gives the same projection as the snapshots', async () => {
    const [oldest] = await eventsAfter(herd.redis);
    const clusters = await Promise.all(Array.from({ length: 40 }, (_, i) => herd.postgresql(`many-${i}`)));
    // One at a time: forty polls would take the API server from the workers.
    for (const db of clusters) await db.ready();
    await clusters[0].delete();
    await eventually(async () => !(await loadFleet(herd.redis)).clusters.has(clusters[0].uid));
    await herd.idle();
    await eventually(async () => expect(await herd.redis.xlen(keys.events)).toBeLessThan(150));

    // The watcher still records the children, and a snapshot taken meanwhile would lie past `end`.
    dispatcher.signal('SIGSTOP');
    onTestFinished(() => dispatcher.signal('SIGCONT'));

    const events = await eventsAfter(herd.redis);
    expect(events[0].id).not.toBe(oldest.id);
    const end = events.at(-1).id;
    const replayed = await replayFleet(herd.redis, end);
    expect(replayed).toEqual(await loadFleet(herd.redis, end));
    const live = await herd.kube.list(resources.postgresql, { namespace: herd.namespace });
    expect([...replayed.clusters.keys()].sort()).toEqual(live.map(({ metadata }) => metadata.uid).sort());
  });

  test('a replay that trimming overtakes misses no entry', async () => {
    const redis = herd.redis.duplicate({ db: 1 });
    onTestFinished(() => redis.disconnect());
    const digests = { first: '1', second: '2', third: '3' };
    for (const [key, digest] of Object.entries(digests))
      await appending(redis.multi(), { type: 'ConfigChanged', digests: { [key]: digest } }).exec();

    vi.spyOn(redis, 'getBuffer').mockImplementationOnce(async (key) => {
      const baseBeforeTrimming = await redis.getBuffer(key);
      await trimBefore(redis, await lastEntryId(redis));
      return baseBeforeTrimming;
    });
    expect((await replayFleet(redis)).config).toEqual(digests);
  });

  test('an entry from a newer release is passed over with a sweep', async () => {
    await herd.redis.xadd(keys.events, '*', 'v2', '{"type":"FromTheFuture"}');
    // The sweep has more jobs than this log keeps, so they are read from the workers' output.
    const swept = expect.objectContaining({ cluster: `${herd.namespace}/patient`, event: 'unreadable-event' });
    await expect.poll(() => herd.processes.flatMap((pgherd) => pgherd.records())).toContainEqual(swept);
    await (await herd.postgresql('afterwards')).ready();
  });
});
