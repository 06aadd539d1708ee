import { hash } from 'node:crypto';
import { stringify } from 'safe-stable-stringify';

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A short fingerprint of JSON data that ignores key order and undefined values. */
export function digest(value: unknown): string {
  return hash('sha256', stringify(value) ?? 'null', 'hex').slice(0, 12);
}
