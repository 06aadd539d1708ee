import { defaultConfig } from '../../../shared/contract/config/index.ts';
import { type FileDocument, readDocuments } from '../documents/index.ts';
import type { OutputOptions } from '../options.ts';
import { counted, print, printData } from '../output.ts';
import { describeFinding, type Finding, findingsOf } from './findings.ts';
import { judge } from './judge.ts';
import { subjectIn } from './subjects.ts';

export interface ValidateOptions extends OutputOptions {
  filename?: string[];
  strict?: boolean;
}

interface Report {
  usable: boolean;
  checked: number;
  skipped: number;
  findings: Finding[];
}

export async function validate(files: string[], { filename = [], strict, output }: ValidateOptions): Promise<void> {
  const paths = [...filename, ...files];
  if (paths.length === 0) throw new Error('name a file or folder with -f, or use -f - for standard input');

  const { documents, problems } = await readDocuments(paths);
  const { checked, findings: found } = judgeAll(documents);
  const findings = [...problems.map((problem): Finding => ({ severity: 'error', ...problem })), ...found];
  findings.sort((a, b) => a.file.localeCompare(b.file, 'en') || (a.line ?? 0) - (b.line ?? 0));

  const usable = !findings.some(({ severity }) => strict || severity === 'error');
  const report = { usable, checked, skipped: documents.length - checked, findings };
  if (output) printData(report, output);
  else print([...findings.map(describeFinding), summarise(report)].join('\n'));
  process.exitCode = usable ? 0 : 1;
}

function judgeAll(documents: FileDocument[]) {
  const ours = documents.flatMap((document) => {
    const subject = subjectIn(document);
    return subject ? [{ document, subject }] : [];
  });
  // With several configurations there is no telling which one a manifest will run under.
  const configs = ours.filter(({ subject }) => subject.type === 'config' || subject.type === 'values');
  const [only] = configs.length === 1 ? configs : [];
  const config = (only && judge(only.subject, defaultConfig).config) ?? defaultConfig;

  const findings = ours.flatMap(({ document, subject }) => findingsOf(document, judge(subject, config)));
  return { checked: ours.length, findings };
}

function summarise({ checked, skipped, findings }: Report): string {
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const others = skipped > 0 ? `, ${skipped} of other kinds skipped` : '';
  return `${counted(checked, 'document')} checked${others}: ${counted(errors, 'error')}, ${counted(findings.length - errors, 'warning')}`;
}
