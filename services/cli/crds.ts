import { stringify } from 'yaml';
import { type Crd, crds } from '../../shared/contract/crds.ts';

/** In YAML 1.1, since kubectl would read an unquoted `off` as false. */
export const crdYaml = (crd: Crd) => stringify(crd, { aliasDuplicateObjects: false, lineWidth: 0, version: '1.1' });

export function printCrds(): void {
  process.stdout.write(crds().map(crdYaml).join('---\n'));
}
