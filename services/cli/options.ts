import { type Command, InvalidArgumentError, Option } from 'commander';
import { parseDuration } from '../../shared/contract/duration.ts';

// The options that commands share with kubectl. `--help` loads this file, so it imports nothing heavy.

export interface KubeOptions {
  kubeconfig?: string;
  context?: string;
  namespace?: string;
  allNamespaces?: boolean;
}

export interface OutputOptions {
  output?: 'json' | 'yaml';
}

export interface DashboardOptions {
  dashboard?: string;
  operatorNamespace: string;
  token?: string;
}

export const kubeOptions = () => [
  new Option('--context <name>', 'the kubeconfig context to use'),
  new Option('--kubeconfig <file>', 'the kubeconfig to use in place of KUBECONFIG or ~/.kube/config'),
];

export const namespaceOption = () => new Option('-n, --namespace <name>', "the namespace (default: the context's)");

export const allNamespacesOption = () => new Option('-A, --all-namespaces', 'all namespaces').conflicts('namespace');

export const outputOption = () =>
  new Option('-o, --output <format>', 'print data in place of text').choices(['json', 'yaml']);

export const dashboardOptions = () => [
  new Option('--dashboard <url>', "the dashboard's address, in place of a port-forward").env('PGHERD_DASHBOARD_URL'),
  new Option('--operator-namespace <name>', 'where pgherd is installed').env('OPERATOR_NAMESPACE').default('pgherd'),
  new Option('--token <token>', "a Kubernetes token for the dashboard (default: the kubeconfig's)").env('PGHERD_TOKEN'),
];

export function withOptions(command: Command, ...options: (Option | Option[])[]): Command {
  for (const option of options.flat()) command.addOption(option);
  return command;
}

export function durationArgument(text: string): number {
  const ms = parseDuration(text);
  if (ms === undefined) throw new InvalidArgumentError('Write a duration such as 90s, 10m, 2h or 7d.');
  return ms;
}

/** A duration back from now, or a time. One without a zone is refused, since it could be local or UTC. */
export function sinceArgument(text: string): number {
  const ago = parseDuration(text);
  if (ago !== undefined) return Date.now() - ago;
  const time = /^\d{4}-\d\d-\d\d(T[\d:.]+(Z|[+-]\d\d:\d\d))?$/.test(text) ? Date.parse(text) : Number.NaN;
  if (Number.isNaN(time)) {
    throw new InvalidArgumentError(
      'Write a duration such as 2h, a day in UTC, or a time such as 2027-01-31T09:00:00Z.',
    );
  }
  return time;
}

export function countArgument(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('Write a whole number.');
  return Number(text);
}
