import { stringify } from 'yaml';
import { crds } from '../../shared/contract/crds.ts';

export function printCrds(): void {
  const documents = crds().map((crd) => stringify(crd, { aliasDuplicateObjects: false, lineWidth: 0, version: '1.1' }));
  process.stdout.write(documents.join('---\n'));
}
