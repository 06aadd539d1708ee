export const maxNameBytes = 63;

/** Why PostgreSQL cannot hold the text as it is. */
export function textProblem(text: string): string | undefined {
  if (text.includes('\0')) return 'holds a NUL character';
  return /\p{Surrogate}/u.test(text) ? 'is not valid Unicode' : undefined;
}

/** Why the text cannot name a role, a database or any other object. It completes a sentence about the name. */
export function nameProblem(name: string): string | undefined {
  const bytes = Buffer.byteLength(name);
  if (bytes === 0) return 'is empty';
  if (bytes > maxNameBytes) return `is ${bytes} bytes long, and PostgreSQL allows ${maxNameBytes}`;
  return /\p{Control}/u.test(name) ? 'holds a control character' : textProblem(name);
}
