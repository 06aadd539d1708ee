// These run the jobs in this process, where a test can stop one between any two of its effects.
import { hash } from 'node:crypto';
import * as fc from 'fast-check';
import { pino } from 'pino';
import { beforeAll, expect, test } from 'vitest';
import { loadRoles } from '../../../services/worker/credentials/load-roles.ts';
import { withSettled } from '../../../services/worker/credentials/settle.ts';
import { execute } from '../../../services/worker/execute.ts';
import { jobs } from '../../../services/worker/jobs/index.ts';
import { parseCluster } from '../../../shared/contract/cluster.ts';
import { defaultConfig } from '../../../shared/contract/config/index.ts';
import { rotationRequestKey } from '../../../shared/domain/credentials/requests.ts';
import { done } from '../../../shared/domain/outcome.ts';
import { Children } from '../../../shared/kube/children.ts';
import { resources } from '../../../shared/kube/resources.ts';
import { useHerd } from '../../support/herd.ts';
import { seedOr } from '../../support/seed.ts';
import { decodeSecret } from '../../support/test-cluster.ts';
import { roleOf } from './support.ts';

const herd = useHerd({ postgres: true, services: false });
const config = { ...defaultConfig, external_allowed_hosts: ['127.0.0.1'] };
const canLogIn = (login) => herd.postgres.canLogIn(login);
let lesser;
beforeAll(async () => {
  lesser = await herd.postgres.createAdmin();
});

/** `job` is a kind, or a job itself. `before` is called ahead of each side effect, with its number and its first record. */
function run(job, manifest, before = async (_step, _effect) => {}, dryRun = false) {
  let step = 0;
  return execute(async (record) => {
    const perform = async (effects, action) => {
      await before(step++, [effects].flat()[0]);
      return record(effects, action);
    };
    const { cluster } = parseCluster(await manifest.get());
    const { kube } = herd;
    const children = new Children(kube, cluster, perform);
    return (typeof job === 'string' ? jobs[job] : job).run({
      cluster,
      config,
      kube,
      children,
      perform,
      dryRun,
      now: new Date(),
      log: pino({ enabled: false }),
    });
  }, dryRun);
}

const crashAt = (last) => async (step) => {
  if (step >= last) throw new Error('crashed');
};
const isPublishing = (effect) => effect.action === 'rotate';
const ask = (cluster, user, value) => cluster.annotate({ [rotationRequestKey(user)]: value });
const pendingOf = ({ name, namespace }) =>
  herd.kube.get(resources.Secret, { namespace, name: `${name}.pending.externalpostgres.pgherd.io` });

async function withUser(name, mode) {
  const cluster = await herd.external(name, { users: { [name]: [] }, userDefaults: { rotation: { mode } } });
  await run('user-init', cluster);
  return cluster;
}

test.each(['dated', 'inPlace'])('a revocation that dies at any step is finished by the next run: %s', async (mode) => {
  const user = `crash${mode.toLowerCase()}`;
  const cluster = await withUser(user, mode);
  for (let last = 0, finished = false; !finished; last++) {
    const old = await cluster.credential(user);
    await ask(cluster, user, `revoke-${last}`);
    finished = (await run('password-rotation', cluster, crashAt(last))).ending.state === 'done';
    const between = await cluster.credential(user);
    if (mode === 'dated' || between.password !== old.password) expect(await canLogIn(between)).toBe(true);

    const { ending } = await run('password-rotation', cluster);
    const fresh = await cluster.credential(user);
    expect(ending.details.users[0].request).toEqual({ value: `revoke-${last}`, state: 'done' });
    expect([await canLogIn(old), await canLogIn(fresh), await pendingOf(cluster)]).toEqual([false, true, undefined]);
    if (between.password !== old.password) expect(fresh).toEqual(between);
    const logins = await herd.postgres.sql(`SELECT rolname FROM pg_roles WHERE rolname LIKE '${user}_%'`);
    expect(logins).toHaveLength(mode === 'dated' ? 1 : 0);
  }
});

test('a worker that wakes after a later rotation publishes nothing', async () => {
  const cluster = await withUser('frozen', 'inPlace');
  await ask(cluster, 'frozen', 'first');
  let latest;
  const late = await run('password-rotation', cluster, async (_step, effect) => {
    if (!isPublishing(effect) || latest) return;
    // This is what the server does to a lock holder whose heartbeat has stopped.
    await herd.postgres.sql("SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory'");
    await ask(cluster, 'frozen', 'second');
    await run('password-rotation', cluster);
    latest = await cluster.credential('frozen');
  });
  expect(late.ending.state).toBe('failed');
  expect(await cluster.credential('frozen')).toEqual(latest);
  expect(await canLogIn(latest)).toBe(true);
});

test.each(['dated', 'inPlace'])('a credential works if its write times out and lands later: %s', async (mode) => {
  const user = `late${mode.toLowerCase()}`;
  const cluster = await withUser(user, mode);
  const old = await cluster.credential(user);
  await ask(cluster, user, 'first');
  let land;
  const timingOut = {
    run(context) {
      const children = new Children(herd.kube, context.cluster, async (_effect, write) => {
        land = write;
        throw new Error('the Kubernetes API did not answer');
      });
      return jobs['password-rotation'].run({ ...context, children });
    },
  };
  await run(timingOut, cluster);
  await land();
  const fresh = await cluster.credential(user);
  expect([fresh.password === old.password, await canLogIn(fresh)]).toEqual([false, true]);

  await run('password-rotation', cluster);
  expect([await cluster.credential(user), await pendingOf(cluster)]).toEqual([fresh, undefined]);
});

const locked = (name, work, admin?) =>
  herd.postgres.reachedAs(admin).withSession('postgres', (session) => session.withLock(name, work));

async function lockKey(name) {
  const keys = "SELECT classid::bigint << 32 | objid::bigint AS key FROM pg_locks WHERE locktype = 'advisory'";
  return (await locked(name, () => herd.postgres.sql(keys)))[0].key;
}

test('a frozen holder loses the lock, and learns of it', async () => {
  const freeze = async () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 11_500);
  await expect(locked('frozen', freeze)).rejects.toThrow();
  expect(await locked('frozen', async () => 'free')).toBe('free');
});

test('a user who squats on the lock, and comes back each time that it is evicted, does not keep it', async () => {
  const key = await lockKey('squatted');
  let [served, seizures] = [false, 0];
  async function squat() {
    while (!served) {
      const squatter = await herd.postgres.connect({ as: lesser });
      const evicted = new Promise((resolve) => squatter.once('end', resolve));
      await squatter.query('SELECT pg_advisory_lock($1::bigint)', [key]).then(
        () => seizures++,
        () => {},
      );
      await (served ? squatter.end() : evicted);
    }
  }
  const squatting = Promise.all([squat(), squat()]);
  await expect.poll(() => seizures).toBe(1);
  await locked('squatted', async () => {
    served = true;
  });
  await squatting;
});

test('a lesser administrator evicts the squatters that it may, names the others, and joins no role', async () => {
  const key = await lockKey('leaked');
  await herd.postgres.sql("CREATE ROLE leaked LOGIN PASSWORD 'known'", { as: lesser });
  const squatter = await herd.postgres.connect({ as: { username: 'leaked', password: 'known' } });
  const mighty = await herd.postgres.connect();
  for (const client of [mighty, squatter]) await client.query('SELECT pg_advisory_lock_shared($1::bigint)', [key]);

  await expect(locked('leaked', async () => {}, lesser)).rejects.toThrow(
    `cannot end the sessions of ${herd.postgres.superuser.username}`,
  );
  await mighty.end();
  expect(await locked('leaked', async () => 'free', lesser)).toBe('free');
  await expect(squatter.query('SELECT 1')).rejects.toThrow();
  expect(await herd.postgres.sql("SELECT pg_has_role('leaked', 'USAGE') AS joined", { as: lesser })).toEqual([
    { joined: false },
  ]);
});

test('a password that is edited during a rotation wins, and one that cannot be published is taken back', async () => {
  const cluster = await withUser('edited', 'inPlace');
  await ask(cluster, 'edited', 'first');
  const interfering = (patch) => async (_step, effect) => {
    const key = { namespace: herd.namespace, name: cluster.secretName('edited') };
    if (isPublishing(effect)) await herd.kube.patch(resources.Secret, key, patch);
  };
  const mine = { username: 'edited', password: 'mine' };
  await run('password-rotation', cluster, interfering({ stringData: mine }));
  expect(await cluster.credential('edited')).toMatchObject(mine);
  expect(await canLogIn(mine)).toBe(true);

  const { ending } = await run('password-rotation', cluster, interfering({ immutable: true }));
  expect(ending).toMatchObject({ state: 'stalled', message: expect.stringContaining('immutable') });
  expect([await canLogIn(mine), await pendingOf(cluster)]).toEqual([true, undefined]);
});

const md5Of = ({ username, password }) => `md5${hash('md5', password + username)}`;
const storedFor = async (name) => (await roleOf(herd, name)).rolpassword;

test('an md5 verifier stays while it fits the password, and one that a Secret supplies is stored as it is', async () => {
  const supplied = { username: 'hashed', password: 'known' };
  await herd.putSecret('hashed', { password: md5Of(supplied) });
  const cluster = await herd.external('md5', {
    users: { aged: [], hashed: [] },
    userOptions: { hashed: { existingSecret: { name: 'hashed' } } },
  });
  await run('user-init', cluster);
  expect([await storedFor('hashed'), await canLogIn(supplied)]).toEqual([md5Of(supplied), true]);

  const aged = await cluster.credential('aged');
  await herd.postgres.sql(`ALTER ROLE aged PASSWORD '${md5Of(aged)}'`);
  await run('user-init', cluster);
  expect([await storedFor('aged'), await canLogIn(aged)]).toEqual([md5Of(aged), true]);

  await herd.postgres.sql(`ALTER ROLE aged PASSWORD '${md5Of({ ...aged, password: 'other' })}'`);
  await run('user-init', cluster);
  expect([await storedFor('aged'), await canLogIn(aged)]).toEqual([expect.stringMatching(/^SCRAM/), true]);
});

test('password_encryption changes the kind of verifier, and not the password', async () => {
  // The test's server stands in for the primary, so the system users are left out.
  const usersOnly = {
    async run(context) {
      const all = await loadRoles(context);
      const desired = { ...all, roles: all.roles.filter(({ origin }) => origin === 'manifest') };
      const settle = (session) => withSettled(context, session, { desired }, async () => done());
      return herd.postgres.reachedAs().withSession('postgres', settle);
    },
  };
  const cluster = await herd.postgresql('encrypted', { users: { coded: [] } });
  const storedUnder = async (password_encryption) => {
    await cluster.patch({ spec: { postgresql: { parameters: { password_encryption } } } });
    expect((await run(usersOnly, cluster)).ending).toMatchObject({ state: 'done' });
    return storedFor('coded');
  };
  const first = await storedUnder('md5');
  const login = await cluster.credential('coded');
  expect([first, await canLogIn(login)]).toEqual([md5Of(login), true]);
  expect([await storedUnder('scram-sha-256'), await canLogIn(login)]).toEqual([expect.stringMatching(/^SCRAM/), true]);
  expect(await storedUnder('md5')).toBe(first);
});

test('a plan shows the SQL without a verifier, and writes nothing', async () => {
  const cluster = await herd.external('planned', { users: { planned: ['createdb'] } });
  const { effects } = await run('user-init', cluster, undefined, true);
  expect(effects.map(({ detail }) => detail)).toEqual(
    expect.arrayContaining(['CREATE ROLE "planned" LOGIN CREATEDB', `ALTER ROLE "planned" PASSWORD '...'`]),
  );
  expect([await roleOf(herd, 'planned'), await cluster.secret('planned')]).toEqual([undefined, undefined]);
});

const piece = fc.constantFrom(...`'"\\;$%, .-aZ`, '--', '$$', 'é', '名', '😀');
const text = fc.string({ unit: piece, maxLength: 8 });
const edit = fc.record({
  flags: fc.subarray(['createdb', 'createrole', 'noinherit', 'nologin']),
  groups: fc.subarray([0, 1, 2, 3]),
  limit: fc.option(fc.integer({ min: 5, max: 9 }), { nil: undefined }),
  path: fc.option(fc.array(text, { minLength: 1, maxLength: 2 }), { nil: undefined }),
  zone: fc.constantFrom(undefined, 'UTC', 'Europe/Berlin'),
  present: fc.boolean(),
});
const five = (arbitrary) => fc.array(arbitrary, { minLength: 5, maxLength: 5 });

/** A role is a member only of earlier ones, so that the graph has no cycle. */
function specOf(id, names, edits) {
  const spec = { users: {}, userOptions: {} };
  for (const [index, { flags, groups, limit, path, zone, present }] of edits.entries()) {
    if (!present && index > 0) continue;
    const search_path = path?.map((schema) => `"s${schema.replaceAll('"', '""')}"`).join(',');
    spec.users[names[index]] = flags;
    spec.userOptions[names[index]] = {
      memberOf: groups.filter((group) => group < index && names[group] in spec.users).map((group) => names[group]),
      connectionLimit: limit,
      settings: { search_path, TimeZone: zone, default_tablespace: path?.[0] },
      secret: { name: `graph-${id}-${index}` },
    };
  }
  return spec;
}

test('for any graph of roles with any names, applying a plan leaves an empty plan', async () => {
  let id = 0;
  const property = fc.property(five(text), five(edit), five(edit), async (texts, first, second) => {
    id++;
    const names = texts.map((part, index) => `r${id}_${index}${part}`);
    names[0] += 'x'.repeat(63 - Buffer.byteLength(names[0]));
    const cluster = await herd.external(`graph-${id}`, {}, { admin: id % 2 ? lesser : herd.postgres.superuser });
    for (const edits of [first, second]) {
      const spec = specOf(id, names, edits);
      await cluster.patch({ spec: { users: null, userOptions: null } });
      await cluster.patch({ spec });
      expect((await run('user-init', cluster)).ending).toMatchObject({ state: 'done' });
      expect((await run('user-init', cluster)).effects).toEqual([]);

      for (const [name, flags] of Object.entries(spec.users)) {
        const { memberOf, connectionLimit = -1, secret } = spec.userOptions[name];
        const role = await roleOf(herd, name);
        expect(role).toMatchObject({ rolcreatedb: flags.includes('createdb'), rolconnlimit: connectionLimit });
        expect(role.memberOf.sort()).toEqual(memberOf.sort());
        const login = decodeSecret(
          await herd.kube.get(resources.Secret, { namespace: herd.namespace, name: secret.name }),
        );
        expect(await canLogIn(login)).toBe(!flags.includes('nologin'));
      }
    }
  });
  await fc.assert(property, { seed: seedOr(11), numRuns: 12, endOnFailure: true });
});

test('a thousand users take a number of round trips that grows no faster than they do', async () => {
  const cost = async (count) => {
    const users = Object.fromEntries(Array.from({ length: count }, (_, index) => [`many${count}_${index}`, []]));
    const cluster = await herd.external(`many-${count}`, { users });
    const first = herd.record();
    expect((await run('user-init', cluster)).ending.state).toBe('done');
    const statements = first.sqlWrites().length;
    expect(await canLogIn(await cluster.credential(`many${count}_${count - 1}`))).toBe(true);
    const second = herd.record();
    expect((await run('user-init', cluster)).effects).toEqual([]);
    return { statements, atRest: second.sqlStatements().filter((sql) => sql !== 'SELECT').length };
  };
  const [hundred, thousand] = [await cost(100), await cost(1000)];
  expect(thousand.statements).toBeLessThanOrEqual(10 * hundred.statements);
  expect(thousand.atRest).toBe(hundred.atRest);
});
