import { expect } from 'vitest';
import type { Herd } from './herd.ts';

/** The JSON of `pgherd plan` for the herd's namespace, with its exit code. There is no Redis for it. */
export async function runPlan(herd: Herd, args: string[] = [], options: Parameters<Herd['cli']>[1] = {}) {
  const env = { REDIS_URL: undefined, ...options.env };
  const { code, stdout, stderr } = await herd.cli(['plan', '-n', herd.namespace, '-o', 'json', ...args], {
    ...options,
    env,
  });
  expect(stderr).toBe('');
  return { code, ...JSON.parse(stdout) };
}
