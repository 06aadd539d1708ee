import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parseYamlDocuments } from '../../services/cli/documents/yaml.ts';

export const fixturePath = (name: string) => fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url));

export const readFixture = (name: string) =>
  parseYamlDocuments(readFileSync(fixturePath(name), 'utf8')).documents[0]?.value;

export const manifestWith = (spec: object = {}, name = 'shop') => ({
  apiVersion: 'acid.zalan.do/v1',
  kind: 'postgresql',
  metadata: { name },
  spec: { teamId: 'acid', numberOfInstances: 1, volume: { size: '1Gi' }, postgresql: { version: '17' }, ...spec },
});
