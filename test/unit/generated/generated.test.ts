// These fail when a schema has changed and its files have not. `npm run generate` rewrites them.
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { kubernetesTypes } from './kubernetes-types.ts';
import { referencePages } from './reference-pages.ts';

const files = {
  ...Object.fromEntries(Object.entries(referencePages).map(([name, render]) => [`docs/reference/${name}`, render])),
  'shared/contract/kubernetes-types.json': kubernetesTypes,
};

test.for(Object.entries(files))('%s is current (npm run generate)', async ([file, render]) => {
  await expect(render()).toMatchFileSnapshot(resolve(file));
});
