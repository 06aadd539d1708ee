import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseAllDocuments,
  type Tags,
  visit,
} from 'yaml';
import type { Path } from '../../../shared/contract/problem.ts';

export interface Position {
  line: number;
  column: number;
}

export interface YamlDocument {
  value: unknown;
  /** Where the field is written or, if it is missing, the nearest one above it. */
  locate(path: Path): Position;
}

export interface SyntaxProblem extends Position {
  message: string;
}

/** kubectl reads YAML 1.1, where `off` is false, but leaves times and dates as text. */
const withoutTimes = (tags: Tags) =>
  tags.filter((tag) => typeof tag === 'string' || (tag.format !== 'TIME' && !tag.tag.endsWith(':timestamp')));

// The library's own search for repeated keys takes quadratic time, and its pretty errors quote lines that may hold a key.
const dialect = {
  version: '1.1',
  customTags: withoutTimes,
  uniqueKeys: false,
  prettyErrors: false,
  logLevel: 'error',
} as const;

export function parseYamlDocuments(text: string): { documents: YamlDocument[]; problems: SyntaxProblem[] } {
  const lineCounter = new LineCounter();
  // YAML counts a lone carriage return as a line break, and the library does not.
  const parsed = parseAllDocuments(text.replace(/\r(?!\n)/g, '\n'), { ...dialect, lineCounter });
  const positionOf = (offset: number): Position => {
    const { line, col } = lineCounter.linePos(offset);
    return { line, column: col };
  };

  const damage = text.search(/[\uFFFD\0]/);
  if (damage >= 0)
    return { documents: [], problems: [{ ...positionOf(damage), message: 'is not UTF-8 text; save it as UTF-8' }] };

  const documents: YamlDocument[] = [];
  const problems: SyntaxProblem[] = [];
  for (const document of parsed) {
    const read = readDocument(document);
    if ('mistake' in read) problems.push({ ...positionOf(read.offset), message: `invalid YAML: ${read.mistake}` });
    else if (read.value !== null) documents.push({ ...read, locate: (path) => positionOf(offsetOf(document, path)) });
  }
  return { documents, problems };
}

type Mistake = { mistake: string; offset: number };

/** Only the first mistake counts, as the others mostly follow from it. */
function readDocument(document: Document.Parsed): { value: unknown } | Mistake {
  const [error] = document.errors;
  if (error) return { mistake: error.message, offset: error.pos[0] };
  try {
    return keyMistake(document) ?? { value: document.toJS() };
  } catch (thrown) {
    // An alias that leads nowhere, or aliases that multiply.
    return { mistake: (thrown as Error).message, offset: document.range[0] };
  }
}

function keyMistake(document: Document.Parsed): Mistake | undefined {
  let found: Mistake | undefined;
  visit(document, {
    Map(_, { items }) {
      const seen = new Set<unknown>();
      for (const { key } of items) {
        const offset = startOf(key) ?? 0;
        if (isMap(key))
          found ??= {
            mistake: 'a map is used as a key; quote text that starts with {, and render templates first',
            offset,
          };
        if (!isScalar(key)) continue;
        if (seen.has(key.value)) found ??= { mistake: `the key ${key.source} is repeated`, offset };
        seen.add(key.value);
      }
    },
    Alias(_, alias, ancestors) {
      const cyclic = ancestors.some(
        (ancestor) => isNode(ancestor) && !isAlias(ancestor) && ancestor.anchor === alias.source,
      );
      if (cyclic) found ??= { mistake: `*${alias.source} refers to what contains it`, offset: startOf(alias) ?? 0 };
    },
  });
  return found;
}

const startOf = (node: unknown) => (isNode(node) ? node.range?.[0] : undefined);

function offsetOf(document: Document.Parsed, path: Path): number {
  let node: unknown = document.contents;
  let offset = startOf(node) ?? 0;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    if (isSeq(node)) {
      node = node.items[Number(step)];
      offset = startOf(node) ?? offset;
    } else if (isMap(node)) {
      const pair = node.items.find(({ key }) => isScalar(key) && String(key.value) === step);
      node = pair?.value;
      offset = startOf(pair?.key) ?? offset;
    }
  }
  return offset;
}
