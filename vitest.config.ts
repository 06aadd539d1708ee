import { defineConfig } from 'vitest/config';

const minute = 60_000;

const project = (name: string, options: object) => ({
  test: { name, include: [`test/${name}/**/*.test.ts`], ...options },
});

// Limits are generous: they are there to end a hung test, not to measure speed.
const withServers = {
  globalSetup: ['test/support/global-setup.ts'],
  testTimeout: 5 * minute,
  hookTimeout: 5 * minute,
  expect: { poll: { timeout: 2 * minute, interval: 50 } },
};

const withPods = {
  ...withServers,
  globalSetup: ['test/cluster/support/global-setup.ts'],
  testTimeout: 20 * minute,
  hookTimeout: 20 * minute,
};

export default defineConfig({
  test: {
    // These tests mostly wait for servers, so even two cores can run two files at once.
    maxWorkers: '100%',
    projects: [
      project('unit', { testTimeout: minute }),
      project('integration', withServers),
      project('faults', { ...withServers, testTimeout: 20 * minute }),
      project('cluster', { ...withPods, exclude: ['test/cluster/alone/**'] }),
      // These affect the whole cluster, so they run one at a time, after the others.
      project('cluster-alone', {
        ...withPods,
        include: ['test/cluster/alone/*.test.ts'],
        fileParallelism: false,
        sequence: { groupOrder: 1 },
      }),
    ],
  },
});
