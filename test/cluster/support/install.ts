// Run by run.sh before the bed comes up, since nothing can be downloaded inside it.
import { installPrograms } from '../../../services/sandbox/programs.ts';

await installPrograms({ env: process.env });
