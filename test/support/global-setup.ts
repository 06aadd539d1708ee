import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { installPrograms, run } from '../../services/sandbox/programs.ts';
import type { Accounts } from './accounts.ts';
import { startControlPlane } from './control-plane.ts';
import { scratchDirectory } from './scratch.ts';

declare module 'vitest' {
  interface ProvidedContext {
    bin: string;
    scratch: string;
    api: { url: string; caFile: string; token: string; kubeconfig: string; auditLog: string; accounts: Accounts };
  }
}

/** Builds the bin under test and starts the API server that the test files share. */
export default async function setup(project: TestProject) {
  const scratch = scratchDirectory();
  const bin = await installPrograms({ env: process.env });
  const [controlPlane] = await Promise.all([
    startControlPlane({ bin, dir: join(scratch.path, 'kubernetes') }),
    run(process.execPath, ['deploy/build.mjs']),
  ]);
  const { url, caFile, token, kubeconfig, auditLog, accounts } = controlPlane;
  project.provide('bin', bin);
  project.provide('scratch', scratch.path);
  project.provide('api', { url, caFile, token, kubeconfig, auditLog, accounts });

  return async () => {
    await controlPlane.stop();
    await scratch.remove();
  };
}
