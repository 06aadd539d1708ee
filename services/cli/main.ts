#!/usr/bin/env node
import { Argument, Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { type ServiceName, serviceNames } from './service-names.ts';

// Each action imports its command on demand, which keeps `--help` and `validate` quick.
const program = new Command('pgherd').description(manifest.description).version(manifest.version).showHelpAfterError();

program
  .command('run')
  .description('run the operator: the named services in this process, or all of them')
  .addArgument(new Argument('[services...]').choices(serviceNames))
  .action(async (names: ServiceName[]) => (await import('./run.ts')).run(names));

program
  .command('crds')
  .description('print the CustomResourceDefinitions, for `kubectl apply --server-side -f -`')
  .action(async () => (await import('./crds.ts')).printCrds());

try {
  await program.parseAsync();
} catch (error) {
  process.stderr.write(`error: ${error instanceof Error ? error.message : String(error)}\n`);
  process.exit(1);
}
