import { writeFile } from 'node:fs/promises';
import { parseDocument } from 'yaml';
import exampleText from '../../deploy/examples/external-postgres.yaml';
import { applyObjects, type Kubectl } from './kubectl.ts';
import type { PostgresServer } from './postgres.ts';

export const example = {
  manifest: 'externalpostgres/shop',
  database: 'shop',
  secret: 'app.shop.credentials.externalpostgres.pgherd.io',
};

export interface Credential {
  username: string;
  password: string;
}

/** Points the example at the sandbox's server. One that is there from an earlier run keeps the user's edits. */
export async function applyExample(kubectl: Kubectl, postgres: PostgresServer, file: string): Promise<void> {
  const stringData = { username: postgres.user, password: postgres.password };
  await applyObjects(kubectl, [{ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'shop-admin' }, stringData }]);

  const server = { host: postgres.host, port: postgres.port };
  if (await kubectl(['get', example.manifest, '--ignore-not-found', '--output=name'])) {
    await kubectl(['patch', example.manifest, '--type=merge', '--patch', JSON.stringify({ spec: { server } })]);
    return;
  }
  const document = parseDocument(exampleText);
  for (const [field, value] of Object.entries({ ...server, sslMode: 'require' })) {
    document.setIn(['spec', 'server', field], value);
  }
  await writeFile(file, document.toString());
  await kubectl(['apply', '--filename', file]);
}

/** Undefined if the example does not get ready, as it may not after a user's edit. */
export async function exampleCredential(kubectl: Kubectl): Promise<Credential | undefined> {
  const template = '{{.data.username | base64decode}} {{.data.password | base64decode}}';
  try {
    await kubectl(['wait', example.manifest, '--for=condition=Ready', '--timeout=120s']);
    const printed = await kubectl(['get', 'secret', example.secret, `--output=go-template=${template}`]);
    const [username = '', ...rest] = printed.split(' ');
    return { username, password: rest.join(' ') };
  } catch {
    return undefined;
  }
}
