import type { z } from 'zod';
import { checkEmbedded, type Findings } from './embedded-fields.ts';
import { isTooDeep, limits, tooDeep } from './limits.ts';
import { nearest } from './nearest.ts';
import { isMap, type Outline, outlineOf, valuesOf } from './outline.ts';
import { type Path, type Problem, plainMessages, problemsOf } from './problem.ts';

export type Refusal = { ok: false; problems: Problem[] };
export type Parsed<Value> = { ok: true; value: Value; warnings: Problem[] } | Refusal;

/**
 * Parses what a person wrote. A field left blank counts as absent, and a blank map entry as empty.
 * An unknown field is dropped with a warning; a refusal lists those too, as a misspelling is often its cause.
 */
export function parseWritten<Schema extends z.ZodType>(schema: Schema, raw: unknown): Parsed<z.output<Schema>> {
  if (isTooDeep(raw)) return refuse([tooDeep]);

  const findings: Findings = { warnings: [], problems: [] };
  const tidied = tidy(raw, outlineOf(schema), [], findings);
  if (findings.problems.length > 0) return refuse([...findings.problems, ...findings.warnings]);

  const result = schema.safeParse(tidied, { error: plainMessages });
  if (!result.success) return refuse([...problemsOf(result.error), ...findings.warnings]);
  return { ok: true, value: result.data, warnings: shorten(findings.warnings) };
}

export function refuse(problems: Problem[]): Refusal {
  return { ok: false, problems: shorten(problems) };
}

/** Problems end up in conditions and Events, which have a size limit. */
export function shorten(problems: Problem[]): Problem[] {
  if (problems.length <= limits.problems) return problems;
  return [...problems.slice(0, limits.problems), { path: [], message: 'further findings are not shown' }];
}

function tidy(value: unknown, outline: Outline, path: Path, findings: Findings): unknown {
  if (isBlank(value)) {
    if (outline.type === 'object') return {};
    if (outline.type === 'array') return [];
  }
  if (Array.isArray(value)) {
    // A blank item is more likely a slip than an empty one, so it stays, for the schema to refuse.
    return value.map((item, index) =>
      item === null ? null : tidy(item, outline.items ?? {}, [...path, index], findings),
    );
  }
  if (!isMap(value)) return value;
  if (!outline.embedded) return tidyMap(value, outline, path, findings);

  const tidied = tidyMap(value, {}, path, findings);
  checkEmbedded(tidied, outline.title ?? 'any', path, findings);
  return tidied;
}

/** People write nothing, `[]` and `{}` alike for "no options". */
function isBlank(value: unknown): boolean {
  return value === null || (typeof value === 'object' && Object.keys(value).length === 0);
}

function tidyMap(map: Record<string, unknown>, outline: Outline, path: Path, findings: Findings) {
  const { properties } = outline;
  const values = valuesOf(outline);
  const tidied: Record<string, unknown> = {};

  for (const [key, value] of Object.entries(map)) {
    const here = [...path, key];
    if (key === '__proto__') {
      findings.problems.push({ path: here, message: 'cannot be used as a name' });
    } else if (properties && !Object.hasOwn(properties, key)) {
      if (findings.warnings.length <= limits.problems) findings.warnings.push(unknownField(here, properties));
    } else if (value !== null || values) {
      tidied[key] = tidy(value, properties?.[key] ?? values ?? {}, here, findings);
    }
  }
  return tidied;
}

function unknownField(path: Path, siblings: Record<string, Outline>): Problem {
  const name = String(path.at(-1));
  const parents = Object.keys(siblings).filter((key) => Object.hasOwn(siblings[key]?.properties ?? {}, name));
  const closest = nearest(name, Object.keys(siblings));
  const misplaced = parents.length === 1 && closest?.toLowerCase() !== name.toLowerCase();
  const hint = misplaced ? `it belongs under ${parents[0]}` : `the nearest real one is ${closest}`;
  return { path, message: `unknown field, which has no effect; ${hint}` };
}
