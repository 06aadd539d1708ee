import { describeProblem, type Problem } from '../../../shared/contract/problem.ts';
import type { FileDocument, FileProblem } from '../documents/index.ts';
import { plain } from '../output.ts';
import type { Verdict } from './judge.ts';

export interface Finding extends FileProblem {
  severity: 'error' | 'warning';
}

export function findingsOf({ file, locate }: FileDocument, { problems, warnings }: Verdict): Finding[] {
  const as = (severity: Finding['severity']) => (problem: Problem) => ({
    severity,
    file,
    ...locate(problem.path),
    message: describeProblem(problem),
  });
  return [...problems.map(as('error')), ...warnings.map(as('warning'))];
}

/** In the form of a compiler's messages, which editors and CI systems link to the line. */
export function describeFinding({ file, line, column, severity, message }: Finding): string {
  return plain(`${line ? `${file}:${line}:${column}` : file}: ${severity}: ${message}`);
}
