// Bundles the `pgherd` bin into dist/. Each subcommand is a chunk of its own, so it loads only what it uses.
import { copyFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { bundledLicenses } from './licenses.mjs';

// Loading the libraries' many small files would be most of the time that a start takes, and bundling leaves out
// client-node's generated API classes, which we never call. Bull Board finds its pages by their path, so it stays out.
const external = ['@bull-board/*', 'pg-native'];

// zod's translations are half of its size, and only its English messages are used.
const withoutZodLocales = {
  name: 'without-zod-locales',
  setup: ({ onLoad }) => onLoad({ filter: /zod.v4.locales.index\.js$/ }, () => ({ contents: 'export {}' })),
};

// Told that these files do nothing when imported, esbuild leaves out the unused ones: a third of a start's code.
const withoutSideEffects = {
  name: 'without-side-effects',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\..*\.js$/ }, ({ path, resolveDir }) =>
      resolveDir.includes(join('@kubernetes', 'client-node'))
        ? { path: join(resolveDir, path), sideEffects: false }
        : undefined,
    ),
};

// `PortForward` imports two API classes to find the pod of a Service or Deployment. We name the pod, and save 1.7 MB.
const withoutApiClasses = {
  name: 'without-api-classes',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\.\/gen\/index\.js$/ }, ({ path, importer }) =>
      importer.endsWith('portforward.js') ? { path, namespace: 'unused' } : undefined,
    );
    onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: 'export let AppsV1Api, CoreV1Api' }));
  },
};

const ui = 'services/dashboard/ui';

rmSync('dist', { recursive: true, force: true });
const page = await build({
  entryPoints: [`${ui}/main.tsx`, `${ui}/logo.svg`],
  outdir: 'dist/ui/assets',
  bundle: true,
  minify: true,
  format: 'esm',
  loader: { '.svg': 'copy', '.woff2': 'file' },
  metafile: true,
  logLevel: 'warning',
});
copyFileSync(`${ui}/index.html`, 'dist/ui/index.html');
const bin = await build({
  entryPoints: { pgherd: 'services/cli/main.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node26',
  external,
  plugins: [withoutZodLocales, withoutApiClasses, withoutSideEffects],
  // Some packages name an ES module that tree-shakes beside their CommonJS entry.
  mainFields: ['module', 'main'],
  minifyWhitespace: true,
  minifySyntax: true,
  // They are in THIRD-PARTY-LICENSES.txt. One character beyond Latin-1 in them would double a chunk's size in memory.
  legalComments: 'none',
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
  loader: { '.yaml': 'text' },
  metafile: true,
  logLevel: 'warning',
});
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', bundledLicenses([page, bin]));
