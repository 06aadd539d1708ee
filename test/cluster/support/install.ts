// Run by run.sh before the bed comes up, since nothing can be downloaded inside it.
import { installPrograms } from '../../../services/sandbox/programs.ts';
import { installHelm } from '../../support/helm.ts';

await installPrograms({ env: process.env });
await installHelm();
