import type { z } from 'zod';

export type Path = (string | number)[];

/** Something wrong with a manifest or configuration. The message never repeats a value that may be a secret. */
export type Problem = { path: Path; message: string };

export function describeProblem({ path, message }: Problem): string {
  return path.length === 0 ? message : `${describePath(path)}: ${message}`;
}

function describePath(path: Path): string {
  const steps = path.map((step) => {
    const plain = typeof step === 'string' && /^[\w-]+$/.test(step);
    return plain ? `.${step}` : `[${JSON.stringify(step)}]`;
  });
  return steps.join('').replace(/^\./, '');
}

export const typeNames: Record<string, string> = {
  string: 'text',
  int: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map',
  record: 'a map',
};

/** Words zod's findings in the terms of someone who writes YAML. */
export const plainMessages: z.core.$ZodErrorMap = (issue) => {
  if (issue.input === undefined) return 'is required';
  switch (issue.code) {
    case 'invalid_type': {
      const quoted = typeof issue.input === 'string' && /^(-?\d+|true|false)$/.test(issue.input);
      const hint = quoted && ['number', 'boolean'].includes(issue.expected) ? ', without quotes' : '';
      return `must be ${typeNames[issue.expected] ?? issue.expected}${hint}`;
    }
    case 'invalid_value':
      return `must be one of: ${issue.values.join(', ')}`;
    case 'too_small':
      return issue.origin === 'number' ? `must be at least ${issue.minimum}` : 'must not be empty';
    case 'too_big':
      return issue.origin === 'number' ? `must be at most ${issue.maximum}` : undefined;
    default:
      return undefined;
  }
};

export function problemsOf(error: z.ZodError): Problem[] {
  return error.issues.map((issue) => ({
    path: issue.path.map((step) => (typeof step === 'number' ? step : String(step))),
    message: (issue.code === 'invalid_key' && issue.issues[0]?.message) || issue.message,
  }));
}
