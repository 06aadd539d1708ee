// Turns an outline into the structural schema of a CRD.
import { type Outline, valuesOf } from './outline.ts';

export type CrdSchema = { [keyword: string]: unknown };

/** The API server would prune a misspelt field. Kept, it reaches pgherd, which names it. */
export const keepUnknown = { 'x-kubernetes-preserve-unknown-fields': true };

/** Defaults stay out: they belong to the code, and would be written into users' objects. */
export function crdSchema(outline: Outline): CrdSchema {
  const { description } = outline;
  return { ...(description && { description }), ...typeOf(outline) };
}

function typeOf(outline: Outline): CrdSchema {
  const { type, properties, required } = outline;
  const values = valuesOf(outline);
  if (outline.embedded) return { type, ...keepUnknown };
  if (values) return { type, additionalProperties: mapValue(values) };
  if (properties) {
    const fields = Object.entries(properties).map(([name, inner]) => [
      name,
      // Server-side apply, as Flux and Argo CD use it, would refuse a field that was left blank.
      required?.includes(name) ? crdSchema(inner) : { ...crdSchema(inner), nullable: true },
    ]);
    return { type, ...keepUnknown, ...(required && { required }), properties: Object.fromEntries(fields) };
  }

  switch (type) {
    case 'array':
      return { type, items: crdSchema(outline.items ?? {}) };
    case 'integer':
    case 'number':
      return { type, ...bound('minimum', outline), ...bound('maximum', outline) };
    case 'string':
    case 'boolean':
      return { type, ...(outline.enum && { enum: outline.enum }) };
    default:
      // A structural schema has no unions, so text that may be typed as a number or boolean goes without a type.
      return keepUnknown;
  }
}

/** An entry may be blank, `[]` or `{}`. Unless it is nullable, the API server drops a blank one without a word. */
function mapValue(outline: Outline): CrdSchema {
  const schema: CrdSchema = { ...crdSchema(outline), nullable: true };
  if (!outline.properties) return schema;
  const { type: _, ...untyped } = schema;
  return untyped;
}

/** zod bounds every integer by what JavaScript can hold, which is no rule of ours. */
function bound(keyword: 'minimum' | 'maximum', outline: Outline): CrdSchema {
  const value = outline[keyword];
  return value !== undefined && Math.abs(value) < Number.MAX_SAFE_INTEGER ? { [keyword]: value } : {};
}
