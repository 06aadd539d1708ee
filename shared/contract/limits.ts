/** The most that one manifest or configuration may hold. Each is well above real use. */
export const limits = {
  users: 5000,
  /** `databases` and `preparedDatabases` together. */
  databases: 1000,
  /** In all prepared databases together. */
  schemas: 2000,
  /** Of `spec` as JSON. etcd refuses objects over 1.5 MiB, and status must fit in as well. */
  bytes: 512 * 1024,
  /** Of one file that the command line reads. */
  fileBytes: 32 * 1024 * 1024,
  depth: 32,
  /** Findings that are reported at once. */
  problems: 100,
} as const;

export const tooDeep = { path: [], message: `a value is nested more than ${limits.depth} levels deep` };

/** To be asked before anything else walks the value, which could run out of stack. */
export function isTooDeep(value: unknown, depth = 0): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth >= limits.depth || Object.values(value).some((inner) => isTooDeep(inner, depth + 1));
}
