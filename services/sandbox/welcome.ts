import { join } from 'node:path';
import { type Credential, example } from './example.ts';
import { configMapName } from './operator.ts';
import type { PostgresServer } from './postgres.ts';
import { quote } from './shell.ts';

export interface Welcome {
  dir: string;
  postgres: PostgresServer;
  dashboardUrl: string;
  credential: Credential | undefined;
}

export function welcome({ dir, postgres, dashboardUrl, credential }: Welcome): string {
  return `
The sandbox is ready. Dashboard: ${dashboardUrl}

${credential ? loginHint(dir, postgres, credential) : notReadyHint}

${shellHint(dir)}

  # Add a user, and get its Secret
  kubectl patch ${example.manifest} --type merge -p '{"spec":{"users":{"reports":[]}}}'
  kubectl get secrets

  # Rotate the password of app. The old login keeps working while clients move over.
  pgherd rotate shop --user app
  pgherd history shop

Settings: kubectl edit configmap ${configMapName}. Log: ${join(dir, 'pgherd', 'pgherd.log')}
${closingHint(dir)}
`;
}

export function bareWelcome(dir: string): string {
  return `\nThe servers are ready.\n\n${shellHint(dir)}\n\n  pgherd run\n\n${closingHint(dir)}\n`;
}

function loginHint(dir: string, { host, port }: PostgresServer, { username, password }: Credential): string {
  const url = `postgresql://${encodeURIComponent(username)}:${encodeURIComponent(password)}@${host}:${port}/${example.database}`;
  return `pgherd made a role, a database and a Secret from ${join(dir, 'example.yaml')}. Log in with that Secret:

  ${quote(join(dir, 'bin', 'psql'))} ${quote(url)}`;
}

const notReadyHint = `The example has no credential to show. \`kubectl describe ${example.manifest}\` says why.`;

function shellHint(dir: string): string {
  return `For kubectl, psql, redis-cli and pgherd, in another terminal:\n\n  . ${quote(join(dir, 'env'))}`;
}

function closingHint(dir: string): string {
  return `Ctrl-C stops everything. The data stays in ${dir}; delete it to start afresh.`;
}
