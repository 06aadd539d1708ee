import { hash } from 'node:crypto';

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function sortKeys(_key: string, value: unknown): unknown {
  return isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}

/** A short fingerprint of JSON data that ignores key order and undefined values. */
export function digest(value: unknown): string {
  return hash('sha256', JSON.stringify(value ?? null, sortKeys), 'hex').slice(0, 12);
}
