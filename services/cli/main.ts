#!/usr/bin/env node
import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };

// Each action imports its command on demand, which keeps `--help` and `validate` quick.
const program = new Command('pgherd').description(manifest.description).version(manifest.version).showHelpAfterError();

try {
  await program.parseAsync();
} catch (error) {
  process.stderr.write(`error: ${error instanceof Error ? error.message : String(error)}\n`);
  process.exit(1);
}
