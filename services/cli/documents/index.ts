import { getSystemErrorMap } from 'node:util';
import { isMap, textOrEmpty } from '../../../shared/contract/outline.ts';
import { filesAt, readText } from './files.ts';
import { type Position, parseYamlDocuments, type YamlDocument } from './yaml.ts';

export interface FileDocument extends YamlDocument {
  file: string;
  /** False if the file was only found in a folder. */
  named: boolean;
}

export interface FileProblem extends Partial<Position> {
  file: string;
  message: string;
}

/** The documents in files, folders and standard input (`-`). What cannot be read is a problem that stops nothing else. */
export async function readDocuments(paths: readonly string[]) {
  const documents: FileDocument[] = [];
  const problems: FileProblem[] = [];
  const seen = new Set<string>();
  const orReport = <Value>(file: string, attempt: Promise<Value>) =>
    attempt.catch((error: NodeJS.ErrnoException) => {
      problems.push({ file, message: getSystemErrorMap().get(error.errno ?? 0)?.[1] ?? error.message });
    });

  for (const path of paths) {
    for (const source of (await orReport(path, filesAt(path))) ?? []) {
      if (seen.has(source)) continue;
      seen.add(source);
      const file = source === '-' ? '<stdin>' : source;
      const parsed = parseYamlDocuments((await orReport(file, readText(source))) ?? '');
      for (const problem of parsed.problems) problems.push({ file, ...problem });
      for (const document of parsed.documents.flatMap(itemsOf))
        documents.push({ ...document, file, named: source === path });
    }
  }
  // A command that failed at the start of a pipe leaves just this.
  if (documents.length + problems.length === 0) problems.push({ file: paths.join(' '), message: 'holds no documents' });
  return { documents, problems };
}

/** `kubectl get -o yaml` wraps several objects in a List. */
function itemsOf(document: YamlDocument): YamlDocument[] {
  const { value, locate } = document;
  if (!isMap(value) || !textOrEmpty(value.kind).endsWith('List') || !Array.isArray(value.items)) return [document];
  return value.items.map((item, index) => ({ value: item, locate: (path) => locate(['items', index, ...path]) }));
}
