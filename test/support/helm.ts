import { fileURLToPath } from 'node:url';
import { parseAllDocuments } from 'yaml';
import { installPrograms, run } from '../../services/sandbox/programs.ts';

export const chart = fileURLToPath(new URL('../../deploy/chart', import.meta.url));

export function installHelm() {
  return installPrograms({ env: process.env, packages: ['kubernetes-helm=4.2.0'] });
}

/** Runs the pinned Helm. It sees no cluster unless it is given a kubeconfig. */
export async function helm(args: string[], { values = {}, kubeconfig = '/dev/null' } = {}) {
  const takesValues = ['install', 'upgrade', 'template'].includes(args[0] ?? '');
  const command = run(`${await installHelm()}/helm`, takesValues ? [...args, '--values', '-'] : args, {
    env: { HOME: process.env.HOME, KUBECONFIG: kubeconfig },
    maxBuffer: 64 * 1024 * 1024,
  });
  command.child.stdin?.on('error', () => {}).end(JSON.stringify(values));
  return (await command).stdout;
}

/** The objects of the release `pgherd`, without its hooks. */
export async function render(values = {}, { namespace = 'pgherd', args = [] as string[] } = {}) {
  const text = await helm(['template', 'pgherd', chart, '--namespace', namespace, '--no-hooks', ...args], { values });
  return parseAllDocuments(text)
    .map((document) => document.toJS())
    .filter(Boolean);
}
