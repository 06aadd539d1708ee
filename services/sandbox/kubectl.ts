import { dirname, join } from 'node:path';
import { run } from './programs.ts';

export type Kubectl = (args: string[], input?: string) => Promise<string>;

/** Runs the pinned kubectl against one kubeconfig and returns what it prints. */
export function createKubectl(bin: string, kubeconfig: string): Kubectl {
  const target = ['--kubeconfig', kubeconfig, '--cache-dir', join(dirname(kubeconfig), 'kubectl-cache')];
  return async (args, input) => {
    const command = run(join(bin, 'kubectl'), [...target, ...args], { maxBuffer: 64 * 1024 * 1024 });
    command.child.stdin?.end(input);
    return (await command).stdout;
  };
}

export async function applyObjects(kubectl: Kubectl, items: object[]): Promise<void> {
  const list = JSON.stringify({ apiVersion: 'v1', kind: 'List', items });
  await kubectl(['apply', '--server-side', '--force-conflicts', '--filename', '-'], list);
}

export async function installCrds(kubectl: Kubectl, definitions: object[]): Promise<void> {
  await applyObjects(kubectl, definitions);
  // Unlike `--for=condition`, this form tolerates a status that has no conditions yet.
  const established = '--for=jsonpath={.status.conditions[?(@.type=="Established")].status}=True';
  await kubectl(['wait', established, '--timeout=120s', 'customresourcedefinitions', '--all']);
}
