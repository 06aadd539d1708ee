import { type Command, Option } from 'commander';
import { allNamespacesOption, kubeOptions, namespaceOption, outputOption, withOptions } from '../options.ts';

/** As `diff` has them. */
export const exitCodes = { same: 0, different: 1, trouble: 2 } as const;

const epilogue = `
Exits with 0 if nothing would change, with 1 if something would, and with 2 on an error, if pgherd would stall on a
cluster, or if a part of one could not be checked.

Examples:
  pgherd plan -A
  pgherd plan -f shop.yaml
  pgherd plan -A -f values.yaml -o json`;

export function addPlanCommand(program: Command): void {
  const command = program
    .command('plan')
    .summary('show what pgherd would change, and whether pods would restart')
    .description(
      'Show what pgherd would change in objects, roles and databases, and what would restart. Writes nothing.',
    )
    .argument('[names...]', 'clusters (default: those in the files, or else all in the namespace)')
    .option('-f, --filename <path...>', 'edited manifests or configuration: a file, a folder, or - for standard input')
    .addOption(new Option('-l, --selector <labels>', 'only clusters with these labels').conflicts('filename'))
    .option('--objects-only', 'ask neither PostgreSQL nor Patroni')
    .option('-v, --verbose', "also list unchanged clusters, and objects that only get pgherd's marks");
  const configuration = [
    new Option('--config-map <namespace/name>', "the configuration (default: the installed operator's)"),
    new Option('--operator-configuration <namespace/name>', 'the same, as an OperatorConfiguration').conflicts(
      'configMap',
    ),
    new Option('--operator-namespace <name>', 'where the operator is installed').env('OPERATOR_NAMESPACE'),
  ];
  withOptions(command, namespaceOption(), allNamespacesOption(), outputOption(), configuration, kubeOptions())
    .addHelpText('after', epilogue)
    // Commander's 1 for a mistyped option would read as a plan with changes.
    .exitOverride(({ exitCode }) => process.exit(exitCode && exitCodes.trouble))
    .action(async (names, options) => (await import('./index.ts')).plan(names, options));
}
