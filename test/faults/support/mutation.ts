import { mkdtempSync, readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build, type PluginBuild } from 'esbuild';
import { inject } from 'vitest';

/** Text of the source, and what takes its place. `$&` stands for the text itself. */
export type Mutation = [string | RegExp, string];

export const beginWith = (name: string, code: string): Mutation => [
  new RegExp(`function ${name}\\([^]*?\\{$`, 'm'),
  `$& ${code};`,
];

/** Builds pgherd with these changes to its source, and returns the script. */
export async function mutatedBuild(mutations: Mutation[]): Promise<string> {
  const dir = mkdtempSync(join(inject('scratch'), 'mutant-'));
  symlinkSync(resolve('node_modules'), join(dir, 'node_modules'));
  symlinkSync(resolve('dist/ui'), join(dir, 'ui'));
  const unused = new Set(mutations);

  function mutate(source: string, mutation: Mutation): string {
    const mutated = source.replace(...mutation);
    if (mutated !== source) unused.delete(mutation);
    return mutated;
  }

  const setup = ({ onLoad }: PluginBuild) =>
    onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      contents: mutations.reduce(mutate, readFileSync(path, 'utf8')),
      loader: 'ts',
    }));
  await build({
    entryPoints: { pgherd: 'services/cli/main.ts' },
    outdir: dir,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
    loader: { '.yaml': 'text' },
    plugins: [{ name: 'mutate', setup }],
    logLevel: 'error',
  });
  for (const [text] of unused) throw new Error(`the source no longer holds ${text}; adapt this mutation`);
  return join(dir, 'pgherd.mjs');
}
