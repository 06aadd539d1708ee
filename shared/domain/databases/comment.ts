/** What pgherd remembers about a database. It stands in lines of its own in the comment, after any other text. */
export interface DatabaseNotes {
  /** `<kind>/<namespace>/<name>` of the manifest that manages it. */
  manager: string | undefined;
  /** So that the privilege is given back when the manifest stops limiting who connects. */
  revokedPublic: boolean;
}

const managerPrefix = 'pgherd: managed by ';
const revokedLine = 'pgherd: CONNECT revoked from PUBLIC';

export function notesIn(comment: string): DatabaseNotes {
  const lines = comment.split('\n');
  return {
    manager: lines.find((line) => line.startsWith(managerPrefix))?.slice(managerPrefix.length),
    revokedPublic: lines.includes(revokedLine),
  };
}

export function withNotes(comment: string, { manager, revokedPublic }: DatabaseNotes): string {
  const lines = comment === '' ? [] : comment.split('\n');
  const kept = lines.filter((line) => !line.startsWith(managerPrefix) && line !== revokedLine);
  if (manager !== undefined) kept.push(managerPrefix + manager);
  if (revokedPublic) kept.push(revokedLine);
  return kept.join('\n');
}
