// Bundles the `pgherd` bin into dist/. Each subcommand is a chunk of its own, so it loads only what it uses.
import { copyFileSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };

// Importing all of client-node costs 0.4 s and 50 MB. Bundling leaves out the generated API classes, which we never call.
// The others are many small files each, and loading those is most of the time that `validate` takes.
const bundled = ['@kubernetes/client-node', '@exodus/bytes', 'commander', 'yaml', 'zod'];

const ui = 'services/dashboard/ui';

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: [`${ui}/main.tsx`, `${ui}/logo.svg`],
  outdir: 'dist/ui/assets',
  bundle: true,
  minify: true,
  format: 'esm',
  loader: { '.svg': 'copy', '.woff2': 'file' },
  logLevel: 'warning',
});
copyFileSync(`${ui}/index.html`, 'dist/ui/index.html');
await build({
  entryPoints: { pgherd: 'services/cli/main.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  external: Object.keys(manifest.dependencies).filter((name) => !bundled.includes(name)),
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
  loader: { '.yaml': 'text' },
  logLevel: 'warning',
});
