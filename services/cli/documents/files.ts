import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { limits } from '../../../shared/contract/limits.ts';

const extensions = ['.yaml', '.yml', '.json'];

/** `-` stands for standard input. A folder gives its YAML and JSON files at any depth, but none from hidden folders. */
export async function filesAt(path: string): Promise<string[]> {
  if (path === '-' || !(await stat(path)).isDirectory()) return [path];

  const entries = (await readdir(path, { withFileTypes: true })).sort((a, b) => a.name.localeCompare(b.name, 'en'));
  const found = entries.map((entry) => {
    if (entry.name.startsWith('.') || entry.name === 'node_modules') return [];
    if (entry.isDirectory()) return filesAt(join(path, entry.name));
    return extensions.includes(extname(entry.name).toLowerCase()) ? [join(path, entry.name)] : [];
  });
  return (await Promise.all(found)).flat();
}

/** As kubectl reads it: UTF-8, unless a byte order mark says UTF-16. */
export async function readText(file: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of file === '-' ? process.stdin : createReadStream(file)) {
    size += chunk.length;
    if (size > limits.fileBytes) throw new Error(`is larger than the limit of ${limits.fileBytes / 2 ** 20} MiB`);
    chunks.push(chunk);
  }
  return legacyHookDecode(Buffer.concat(chunks), 'utf-8');
}
