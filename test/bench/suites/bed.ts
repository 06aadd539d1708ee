import { readFileSync } from 'node:fs';
import { parseAllDocuments } from 'yaml';
import { applyObjects } from '../../../services/sandbox/kubectl.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { postgresImage } from '../../cluster/support/images.ts';
import { inParallel, manifest, range, usersNamed } from '../fleet.ts';
import { annotated, Judge } from '../judge.ts';
import { Logins, soon } from '../logins.ts';
import { contenders, inTurn } from '../operators.ts';
import { Stack, timed } from '../stack.ts';

const name = 'db';
const manyUsers = range(200).map((index) => `many${index}`);
const config = { docker_image: postgresImage, pod_terminate_grace_period: '30s' };

/** Real pods, with Patroni's default timings. Each run has a namespace of its own, which is gone before the next. */
export async function bedSuite(options, record) {
  for (const repeat of range(options.repeats)) {
    for (const contender of inTurn(repeat).filter(options.wanted)) {
      const where = { kubeconfig: process.env.KUBECONFIG, namespace: `bench-${contender}-${repeat}` };
      await Stack.with(
        options,
        (stack) => compete(stack, contender, (scenario, measured) => record(scenario, contender, measured)),
        where,
      );
    }
  }
  const where = { kubeconfig: process.env.KUBECONFIG, namespace: 'bench-switchover' };
  if (options.wanted('pgherd')) await Stack.with(options, (stack) => switchOver(stack, record), where);
}

async function startCluster(stack, contender) {
  const { kube, namespace, kubectl } = stack;
  const shipped = parseAllDocuments(readFileSync('deploy/manifests/pgherd.yaml', 'utf8')).map((document) =>
    document.toJS(),
  );
  await applyObjects(
    kubectl,
    shipped.filter((object) => object?.metadata.name === 'postgres-pod'),
  );
  const operator = await contenders[contender](stack, { config });
  const judge = await Judge.watching(stack, ['Secret', 'Pod']);
  const logins = new Logins(stack, judge, {
    secretSuffix: `${name}.credentials.postgresql.acid.zalan.do`,
    host: `${name}.${namespace}.svc.cluster.local`,
    ssl: { rejectUnauthorized: false },
  });

  const postgresql = { version: '17', parameters: { shared_preload_libraries: 'pg_stat_statements' } };
  const spec = { numberOfInstances: 2, users: { app: [] }, databases: { shop: 'app' }, postgresql };
  const measured = await stack.measure(operator, async () => {
    await kube.create(resources.postgresql, manifest(namespace, name, spec));
    const leads = (pod) => pod?.labels['spilo-role'] === 'master';
    await Promise.any(range(2).map((ordinal) => judge.until([`Pod/${name}-${ordinal}`], leads)));
    await logins.logIn('app', { database: 'shop', everyMs: 50 });
  });
  return { operator, judge, logins, measured };
}

/** The rest of the fleet is paused, since the bed's one node could not serve its objects. It goes with the bed. */
async function switchOver(stack, record) {
  const { kube, namespace, options } = stack;
  const { operator } = await startCluster(stack, 'pgherd');
  const addPaused = (index) => {
    const paused = manifest(namespace, `paused-${index}`);
    paused.metadata.annotations = { 'pgherd.io/paused': 'true' };
    return kube.create(resources.postgresql, paused);
  };
  const isWhole = async () => {
    const { members } = (await kube.get(resources.postgresql, { namespace, name })).status;
    return members.some(({ state }) => state === 'streaming');
  };
  let present = 1;
  for (const size of [options.clusters / 10, options.clusters * 10]) {
    await inParallel(range(size).slice(present), addPaused);
    present = size;
    for (const _ of range(options.repeats)) {
      await stack.quiet();
      await soon(isWhole, 200);
      const seconds = await timed(() => operator.cli('switchover', name, '-n', namespace));
      record(`${size} clusters: pgherd switchover`, 'pgherd', { seconds });
    }
  }
}

async function compete(stack, contender, record) {
  const { kube, namespace, kubectl } = stack;
  const patch = (body) => kube.patch(resources.postgresql, { namespace, name }, body);
  stack.afterwards(async () => {
    await patch({ metadata: { finalizers: null } });
    await kubectl(['delete', 'namespace', namespace, '--timeout=5m']);
  });
  const { operator, judge, logins, measured } = await startCluster(stack, contender);
  // The counts of requests and statements include Patroni's and the kubelet's.
  const superuser = await logins.connect(await logins.credential('postgres'));
  await stack.countSqlThrough(superuser);
  record('Bed: new two-pod cluster, until the application logs in', { ...measured, sql: await stack.statements() });
  await untilStreaming(logins, 1);
  const addUser = async (index) => {
    const user = `single${index}`;
    const [login] = await Promise.all([logins.credential(user), patch({ spec: { users: { [user]: [] } } })]);
    // Zalando's operator writes the Secret before the role, and refused logins would take CPU time from it.
    await soon(async () => (await superuser.query('SELECT FROM pg_roles WHERE rolname = $1', [user])).rowCount === 1);
    await (await logins.connect(login)).end();
  };
  const { p50, ...singles } = await stack.measureLatencies(operator, () => latencies(addUser));
  record('Bed: add a user, until it logs in, p50', { seconds: p50 });
  record('Bed: add a user, until it logs in, slowest of 30', singles);

  if (contender === 'pgherd') {
    const editPassword = async (index) => {
      const password = `edited-password-${index}`;
      await kube.patch(
        resources.Secret,
        { namespace, name: logins.secretOf(`single${index}`) },
        { stringData: { password } },
      );
      await (await logins.connect({ user: `single${index}`, password })).end();
    };
    const edits = await stack.measureLatencies(operator, () => latencies(editPassword));
    record('Bed: an edited password works, slowest of 30', edits);
  }

  record('Bed: add 200 users and 20 prepared databases', await stack.measure(operator, () => addMany(patch, logins)));
  // Two hundred logins would be a good part of the time, so only the first and the last count towards it.
  await inParallel(manyUsers.slice(1, -1), (user) => logins.logIn(user));
  await superuser.end();

  const roll = async (size) => {
    const value = String(size);
    const pods = range(size).map((ordinal) => `Pod/${name}-${ordinal}`);
    const before = pods.map((pod) => judge.metadataOf(pod)?.uid);
    await patch({ spec: { env: [{ name: 'ROLLED', value }], podAnnotations: { rolled: value } } });
    await judge.until(
      pods,
      (pod) => annotated('rolled', value)(pod) && !before.includes(pod.uid) && 'spilo-role' in pod.labels,
    );
    await logins.logIn('app', { everyMs: 50 });
  };
  record('Bed: roll two pods', { seconds: await timed(() => roll(2)) });
  if (contender !== 'pgherd') return;
  await patch({ spec: { numberOfInstances: 5 } });
  await untilStreaming(logins, 4);
  record('Bed: roll five pods', { seconds: await timed(() => roll(5)) });
}

async function untilStreaming(logins, replicas) {
  const superuser = await logins.connect(await logins.credential('postgres'), { everyMs: 200 });
  const streaming = "SELECT FROM pg_stat_replication WHERE state = 'streaming'";
  await soon(async () => (await superuser.query(streaming)).rowCount === replicas, 200);
  await superuser.end();
}

/**
 * One at a time, with a pause in which the operator finishes what it does after the result is there. More than thirty
 * would measure a cluster with many users.
 */
async function latencies(action) {
  const times = [];
  for (const index of range(30)) {
    times.push(await timed(() => action(index)));
    await new Promise((resolve) => setTimeout(resolve, 400));
  }
  return times;
}

async function addMany(patch, logins) {
  const databases = range(20).map((index) => `prepared${index}`);
  await patch({
    spec: {
      users: usersNamed(manyUsers),
      preparedDatabases: Object.fromEntries(databases.map((database) => [database, {}])),
    },
  });
  await logins.judge.until(manyUsers.map((user) => `Secret/${logins.secretOf(user)}`));

  const app = await logins.credential('app');
  const seeing = async (database, query, expected) => {
    const client = await logins.connect(app, { database, everyMs: 50 });
    await soon(async () => (await client.query(query)).rowCount >= expected, 50);
    await client.end();
  };
  await seeing(
    'postgres',
    "SELECT FROM pg_roles WHERE rolname LIKE 'many%' UNION ALL SELECT FROM pg_database WHERE datname LIKE 'prepared%'",
    220,
  );
  // Each operator ends a database with the default privileges of the schema's owner.
  for (const database of databases) {
    await seeing(database, `SELECT FROM pg_default_acl WHERE defaclrole::regrole::text = '${database}_data_owner'`, 1);
  }
  await Promise.all([manyUsers[0], manyUsers.at(-1)].map((user) => logins.logIn(user)));
}
