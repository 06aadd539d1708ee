import { rotationRequestKey } from '../../../shared/domain/credentials/requests.ts';
import { createExternal, externalLogins } from '../external.ts';
import { range, usersNamed } from '../fleet.ts';
import { Judge } from '../judge.ts';
import { startPgherd } from '../operators.ts';
import { median, percentile } from '../results.ts';
import { Stack, timed } from '../stack.ts';

/** Credentials on an outside server, few and many. */
export async function featuresSuite(options, record) {
  for (const _ of range(options.repeats)) {
    await Stack.with(options, async (stack) => {
      const postgres = await stack.startPostgres();
      const operator = await startPgherd(stack);
      const judge = await Judge.watching(stack, ['Secret']);
      for (const size of [10, 100, 1000]) await withUsers({ stack, postgres, operator, judge }, size, record);
    });
  }
}

async function withUsers({ stack, postgres, operator, judge }, size, record) {
  const name = `of-${size}`;
  const note = (what, measured) => record(`${size} users: ${what}`, 'pgherd', measured);
  const patch = await createExternal(stack, name, postgres.port);
  const logins = externalLogins(stack, judge, name, postgres);
  const users = range(size).map((index) => `user${index}_of_${size}`);
  const secrets = users.map((user) => `Secret/${logins.secretOf(user)}`);

  const create = async () => {
    await patch({ spec: { users: usersNamed(users) } });
    await judge.until(secrets);
    await logins.logIn(users.at(-1));
  };
  note('create', await stack.measure(operator, create));

  const times = [];
  for (const user of range(size > 100 ? 5 : 20).map((index) => `added${index}_to_${size}`)) {
    times.push(await timed(() => Promise.all([patch({ spec: { users: { [user]: [] } } }), logins.logIn(user)])));
    await stack.quiet(300);
  }
  note('add one, until it logs in', { seconds: median(times), slowest: percentile(times, 1) });

  const rotateOne = () => operator.cli('rotate', name, '--user', users[0], '-n', stack.namespace);
  note('pgherd rotate one', { seconds: await timed(rotateOne) });

  const rotateAll = async () => {
    const versions = new Set(secrets.map((key) => judge.metadataOf(key).resourceVersion));
    await patch({
      metadata: { annotations: Object.fromEntries(users.map((user) => [rotationRequestKey(user), 'all'])) },
    });
    await judge.until(secrets, ({ resourceVersion }) => !versions.has(resourceVersion));
    await logins.logIn(users.at(-1));
  };
  note('rotate all', await stack.measure(operator, rotateAll));
}
