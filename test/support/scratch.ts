import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';

/** A temporary directory that PostgreSQL's account can enter, even when the tests run as root. */
export function scratchDirectory(parent = '/tmp') {
  const path = mkdtempSync(join(parent, 'pgherd-test-'));
  chmodSync(path, 0o755);
  return { path, remove: () => rmSync(path, { recursive: true, force: true, maxRetries: 3 }) };
}
