import { stringify } from 'yaml';

// A reader such as `head` may leave early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
  process.exit(0);
});

/** Messages quote manifests and servers, whose text must not steer the terminal or fake a line. */
export const plain = (text: string) => text.replace(/[\p{Cc}\p{Bidi_Control}]+/gu, ' ');

export const counted = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** Progress and remarks, which stay out of a pipe. */
export function remark(text: string): void {
  process.stderr.write(`${plain(text)}\n`);
}

export function printData(data: unknown, format: 'json' | 'yaml'): void {
  print(format === 'json' ? JSON.stringify(data, null, 2) : stringify(data).trimEnd());
}

/** Columns as kubectl sets them. */
export function table(rows: readonly (readonly string[])[], indent = ''): string {
  const cells = rows.map((row) => row.map(plain));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  const line = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('   ');
  return cells.map((row) => (indent + line(row)).trimEnd()).join('\n');
}
