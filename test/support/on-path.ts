import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** The first of these programs on PATH. If there is none, it says which tests are skipped for that. */
export function findOnPath(names: string[], neededFor: string): string | undefined {
  const directories = (process.env.PATH ?? '').split(delimiter);
  const found = names.flatMap((name) => directories.map((directory) => join(directory, name))).find(existsSync);
  if (!found) process.stderr.write(`Skipping ${neededFor}: there is no ${names[0]} on PATH.\n`);
  return found;
}
