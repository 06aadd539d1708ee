import { generatePassword, type Holding } from '../../../shared/domain/credentials/credential.ts';
import { unfinishedReplacements } from '../../../shared/domain/credentials/pending.ts';
import { type Outcome, Stalled } from '../../../shared/domain/outcome.ts';
import { type DesiredRoles, isUser } from '../../../shared/domain/roles/model.ts';
import { ident, literal } from '../../../shared/domain/sql.ts';
import { postgresContainer } from '../../../shared/domain/workload/names.ts';
import { execInPod } from '../../../shared/kube/exec.ts';
import type { Primary } from '../../../shared/patroni/primary.ts';
import { ConnectError, type Login } from '../../../shared/postgres/connect.ts';
import type { Server } from '../../../shared/postgres/server.ts';
import { makeVerifier } from '../../../shared/postgres/verifier.ts';
import type { JobContext } from '../job.ts';
import { type ServerWork, withServer } from '../sql/server.ts';
import { wantedEncryption } from './passwords.ts';
import { awaitedSecrets, readSecrets } from './read-secrets.ts';
import { readPending } from './settle.ts';

/** The local socket needs no password. The SQL goes by standard input, since arguments reach the audit log. */
async function setThroughPod({ kube, cluster, perform }: JobContext, { pod }: Primary, login: Login): Promise<void> {
  const verifier = await makeVerifier(login, wantedEncryption(cluster));
  const stdin = [
    'SET synchronous_commit = local;',
    `ALTER ROLE ${ident(login.username)} PASSWORD ${literal(verifier)} VALID UNTIL 'infinity';`,
    '\\quit\n',
  ].join('\n');
  const connection = [
    '--host=/var/run/postgresql',
    `--username=${login.username}`,
    '--dbname=postgres',
    '--no-password',
  ];
  const command = ['psql', '--no-psqlrc', '--quiet', '--set=ON_ERROR_STOP=1', ...connection];
  const detail = `through pod ${pod.metadata.name}`;
  await perform(
    { action: 'set the password of', kind: 'Role', name: login.username, detail, event: 'PasswordSynced' },
    () =>
      execInPod(kube, {
        namespace: cluster.namespace,
        pod: pod.metadata.name,
        container: postgresContainer,
        command,
        stdin,
      }),
  );
}

/** Finds or makes a superuser password that works, after the published one was refused or is gone. */
async function regainAccess(context: JobContext, desired: DesiredRoles, server: Server, primary: Primary) {
  const { username } = server.admin;
  // In this order, because a rotation that is under way publishes its password before it discards the pending one.
  const pending = await readPending(context);
  const superusers = desired.roles.filter(isUser).filter(({ name }) => name === username);
  const { holdings, findings } = await readSecrets(context, superusers);
  const [holding] = holdings;
  const [obstacle] = [...findings, ...awaitedSecrets(holdings)];
  if (obstacle) throw new Stalled(obstacle.reason, obstacle.message);
  if (!holding) throw new Stalled('InvalidUser', `the options of ${username} are invalid, and its password is refused`);

  const staged = pending ? unfinishedReplacements(pending, holdings).map(({ credential }) => credential) : [];
  for (const { password } of [...staged, holding.published ?? []].flat()) {
    const login = { username, password };
    if (password !== server.admin.password && !(await server.refusesPassword(login))) return server.withAdmin(login);
  }
  const login = { username, password: holding.published?.password ?? generatePassword() };
  await setThroughPod(context, primary, login);
  return server.withAdmin(login);
}

/** Like `withServer`, but on a cluster that pgherd runs, no lost or edited superuser password keeps it out. */
export function withAccess(context: JobContext, desired: DesiredRoles, work: ServerWork): Promise<Outcome> {
  return withServer(context, async (server, primary) => {
    if (!primary) return work(server);
    try {
      if (server.admin.password) return await work(server, primary);
    } catch (error) {
      if (!(error instanceof ConnectError && error.wrongPassword)) throw error;
    }
    return work(await regainAccess(context, desired, server, primary), primary);
  });
}

/** The server with the administrator's password as it is after a run that may have changed it. */
export function withCurrentAdmin(server: Server, holdings: readonly Holding[]): Server {
  const published = holdings.find(({ user }) => user.name === server.admin.username)?.published;
  return published ? server.withAdmin({ username: server.admin.username, password: published.password }) : server;
}
