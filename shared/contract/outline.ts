import { z } from 'zod';
import type { Path } from './problem.ts';

/** What a zod schema accepts, as JSON Schema. CRDs, reference pages and the search for unknown fields all read this. */
export type Outline = {
  type?: string | string[];
  description?: string;
  default?: unknown;
  enum?: unknown[];
  minimum?: number;
  maximum?: number;
  required?: string[];
  properties?: Record<string, Outline>;
  additionalProperties?: Outline | boolean;
  items?: Outline;
  /** Ours: the type's name in the reference pages. */
  title?: string;
  /** Ours: a Kubernetes object, of the type in `title`, which CRDs and reference pages do not spell out. */
  embedded?: boolean;
};

const outlines = new WeakMap<z.ZodType, Outline>();

export function outlineOf(schema: z.ZodType): Outline {
  const outline = outlines.get(schema) ?? (z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }) as Outline);
  outlines.set(schema, outline);
  return outline;
}

/** The outline of a map's values. A struct has none. */
export function valuesOf({ properties, additionalProperties }: Outline): Outline | undefined {
  return !properties && typeof additionalProperties === 'object' ? additionalProperties : undefined;
}

export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export const textOrEmpty = (value: unknown) => (typeof value === 'string' ? value : '');

export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce((parent, step) => (isMap(parent) ? parent[step] : undefined), root);
}

export function mapValues<From, To>(map: Record<string, From>, change: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, change(value)]));
}
