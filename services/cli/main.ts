#!/usr/bin/env node
import { Argument, Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { addFleetCommands } from './fleet-commands.ts';
import { outputOption } from './options.ts';
import { addPlanCommand } from './plan/command.ts';
import { type ServiceName, serviceNames } from './service-names.ts';

// Each action imports its command on demand, which keeps `--help` and `validate` quick.
const program = new Command('pgherd').description(manifest.description).version(manifest.version).showHelpAfterError();

program
  .command('run')
  .description('run the operator: the named services in this process, or all of them')
  .addArgument(new Argument('[services...]').choices(serviceNames))
  .action(async (names: ServiceName[]) => (await import('./run.ts')).run(names));

program
  .command('validate')
  .description('check manifests, the configuration and Helm values, without a cluster')
  .argument('[paths...]', 'files and folders, as with -f')
  .option('-f, --filename <path...>', 'a file, a folder, or - for standard input')
  .option('--strict', 'fail on warnings too')
  .addOption(outputOption())
  .addHelpText('after', '\nExits with 0 if everything is usable, and with 1 if not.')
  .action(async (paths: string[], options) => (await import('./validate/index.ts')).validate(paths, options));

program
  .command('crds')
  .description('print the CustomResourceDefinitions, for `kubectl apply --server-side -f -`')
  .action(async () => (await import('./crds.ts')).printCrds());

program
  .command('sandbox')
  .description('try pgherd on this machine, with its own Kubernetes API, Redis and PostgreSQL')
  .option('--dir <directory>', 'where the data, the logs and the file `env` go', '.sandbox')
  .option('--bare', 'servers and CRDs only: no pgherd and no example')
  .action(async (options) => (await import('./sandbox.ts')).sandbox(options));

addPlanCommand(program);
addFleetCommands(program);

program
  .command('install-definitions', { hidden: true })
  .option('--pod-role <json>')
  .action(async (options) => (await import('./install-definitions.ts')).installDefinitions(options));

try {
  await program.parseAsync();
} catch (error) {
  process.stderr.write(`error: ${error instanceof Error ? error.message : String(error)}\n`);
  process.exit(1);
}
