import { chmodSync, mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';

/** A temporary directory that PostgreSQL's account can enter, even when the tests run as root. */
export function scratchDirectory(parent = '/tmp') {
  const path = mkdtempSync(join(parent, 'pgherd-test-'));
  chmodSync(path, 0o755);
  // Removal can take many seconds, and if it blocked vitest, that would report its last worker as slow to end.
  return { path, remove: () => rm(path, { recursive: true, force: true, maxRetries: 3 }) };
}
