import { setTimeout as sleep } from 'node:timers/promises';
import { installCrds } from '../../../services/sandbox/kubectl.ts';
import { crds } from '../../../shared/contract/crds.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { childrenOf, Fleet, inParallel, manifest, range } from '../fleet.ts';
import { annotated } from '../judge.ts';
import { contenders, inTurn, startPgherd } from '../operators.ts';
import { median } from '../results.ts';
import { Stack, timed } from '../stack.ts';

/** Contenders take turns within each repeat, so that a slow spell of the machine falls on all of them. */
export async function fleetSuite(options, record) {
  const { clusters, wanted } = options;
  const run = (body) => Stack.with(options, body);
  const model = wanted('floor') && (await run(modelChildren));
  for (const repeat of range(options.repeats)) {
    if (model) await run((stack) => floor(stack, model, record));
    for (const name of inTurn(repeat).filter(wanted))
      await run((stack) => compete(stack, name, clusters, record, true));
    if (!wanted('stock')) continue;
    for (const name of ['pgherd', 'stock']) await run((stack) => compete(stack, name, clusters / 10, record, false));
  }
}

async function compete(stack, name, size, record, inFull) {
  const operator = await contenders[name](stack);
  const fleet = await Fleet.of(stack, size);
  const idleMB = operator.residentMB();
  record(`Create ${size} clusters`, name, { ...(await stack.measure(operator, () => fleet.create())), idleMB });
  record(
    `Change an inherited annotation on ${size}`,
    name,
    await stack.measure(operator, () => fleet.annotateAll('one')),
  );
  if (!inFull) return;

  const edits = await stack.measureLatencies(operator, () => editsDuring(fleet, fleet.annotateAll('two')));
  record('One edit during that sweep, p99', name, edits);
  record(`Restart over ${size}, until a new edit is served`, name, await restart(stack, operator, fleet));
  // Zalando's operator repairs only at its next sync, half an hour later.
  if (name === 'pgherd')
    record('A deleted Service is back, p99', name, await stack.measureLatencies(operator, () => repairs(stack, fleet)));
}

/** Ten edits a second, each to another cluster, sent whether or not the earlier ones have been served. */
async function editsDuring(fleet, sweep) {
  let over = false;
  const ended = sweep.finally(() => {
    over = true;
  });
  const edits = [];
  for (const name of fleet.scattered(Number.POSITIVE_INFINITY)) {
    await sleep(100);
    if (over) break;
    edits.push(fleet.editOne(name));
  }
  await ended;
  return Promise.all(edits);
}

/** The costs are those of a restart with no edit. The time is the median of five edits made as the process starts. */
async function restart(stack, operator, fleet) {
  await stack.quiet();
  const others = operator.cpuSeconds() - operator.cpuSeconds([operator.main]);
  await operator.main.stop();
  const before = await stack.requests();
  await operator.main.start();
  await sleep(3000);
  await stack.quiet();
  const after = await stack.requests();
  const used = { cpuSeconds: operator.cpuSeconds() - others, peakMB: operator.peakMB() };

  await operator.main.stop();
  await operator.main.spawn();
  const seconds = median(await Promise.all(fleet.scattered(5).map((name) => fleet.editOne(name))));
  await stack.quiet();
  return { seconds, reads: after.reads - before.reads, writes: after.writes - before.writes, ...used };
}

async function repairs(stack, fleet) {
  const times = [];
  for (const name of fleet.scattered(100)) {
    const service = fleet.judge.metadataOf(`Service/${name}`);
    const replaced = (metadata) => metadata !== undefined && metadata.uid !== service.uid;
    times.push(
      await timed(() =>
        Promise.all([stack.kube.delete(resources.Service, service), fleet.judge.until([`Service/${name}`], replaced)]),
      ),
    );
  }
  return times;
}

/** One cluster's children as pgherd makes them, less what the server assigns, as JSON. */
async function modelChildren(stack) {
  await startPgherd(stack);
  await (await Fleet.of(stack, 1)).create();
  const read = async (key) => {
    const [kind, name] = key.split('/');
    const { metadata, spec, data } = await stack.kube.get(resources[kind], { namespace: stack.namespace, name });
    const { clusterIP: _one, clusterIPs: _all, ...wanted } = spec ?? {};
    return {
      kind,
      metadata: { namespace: stack.namespace, name, labels: metadata.labels },
      data,
      spec: spec && wanted,
    };
  };
  return JSON.stringify(await Promise.all(childrenOf('db-0').map(read)));
}

/** No operator: the manifest, its twelve children and one status, sent straight to the API server. Then a patch of each. */
async function floor(stack, model, record) {
  const { narrow: kube, namespace, options } = stack;
  await installCrds(stack.kubectl, crds());
  const fleet = await Fleet.of(stack, options.clusters);
  const write = async (name) => {
    await kube.create(resources.postgresql, manifest(namespace, name));
    await Promise.all(
      JSON.parse(model.replaceAll('db-0', name)).map((child) => kube.create(resources[child.kind], child)),
    );
    await kube.patch(
      resources.postgresql,
      { namespace, name },
      { status: { PostgresClusterStatus: 'Running' } },
      { subresource: 'status' },
    );
  };
  const { seconds } = await stack.measure(undefined, () =>
    Promise.all([inParallel(fleet.names, write), fleet.judge.until(fleet.children)]),
  );
  record(`Create ${options.clusters} clusters`, 'floor', { seconds, writes: 14 * options.clusters });

  const patch = { metadata: { annotations: { environment: 'one' } } };
  const annotate = async (name) => {
    await kube.patch(resources.postgresql, { namespace, name }, patch);
    const children = childrenOf(name).map((key) => key.split('/'));
    await Promise.all(children.map(([kind, child]) => kube.patch(resources[kind], { namespace, name: child }, patch)));
  };
  const swept = await stack.measure(undefined, () =>
    Promise.all([
      inParallel(fleet.names, annotate),
      fleet.judge.until(fleet.children, annotated('environment', 'one')),
    ]),
  );
  record(`Change an inherited annotation on ${options.clusters}`, 'floor', {
    seconds: swept.seconds,
    writes: 13 * options.clusters,
  });
}
