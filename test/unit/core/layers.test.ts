import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

const sources = ['services', 'shared']
  .flatMap((root) => readdirSync(root, { recursive: true }).map((file) => join(root, file)))
  .filter((file) => /\.tsx?$/.test(file));

const importsOf = (file) =>
  [...readFileSync(file, 'utf8').matchAll(/(?:from |import\()'(\.[^']+\.tsx?)'/g)].map(([, path]) =>
    join(dirname(file), path),
  );

const moduleOf = (file) => file.split('/').slice(0, 2).join('/');

function mayImport(from, to) {
  if (from === to || to === 'shared/contract' || from === 'services/cli') return true;
  if (from === 'shared/contract' || from === 'shared/domain') return false;
  return to.startsWith('shared/');
}

test('imports point one way: services, adapters, domain, contract; only the CLI imports other services', () => {
  const edges = sources.flatMap((file) => importsOf(file).map((target) => [file, target]));
  expect(edges.length).toBeGreaterThan(100);
  expect(edges.filter(([file, target]) => !mayImport(moduleOf(file), moduleOf(target)))).toEqual([]);
});
