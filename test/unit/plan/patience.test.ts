import { expect, test } from 'vitest';
import { Patience } from '../../../services/cli/plan/access.ts';

function after(...attempts: ('timeout' | 'refusal' | 'success')[]) {
  const patience = new Patience(false);
  for (const attempt of attempts)
    patience.note(attempt === 'success', performance.now() - (attempt === 'timeout' ? 4000 : 0));
  return patience.whyNotTry;
}

test('a way that only times out is given up; one that refuses at once, or has worked, is not', () => {
  expect(after(...Array(7).fill('timeout'))).toBeUndefined();
  expect(after(...Array(8).fill('timeout'))).toMatch(/timed out/);
  expect(after(...Array(50).fill('refusal'))).toBeUndefined();
  expect(after('success', ...Array(50).fill('timeout'))).toBeUndefined();
});
