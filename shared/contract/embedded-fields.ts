// Finds misspelt fields and wrong types inside embedded Kubernetes objects, before they reach a pod.
import generated from './kubernetes-types.json' with { type: 'json' };
import { nearest } from './nearest.ts';
import { isMap } from './outline.ts';
import { type Path, type Problem, typeNames } from './problem.ts';

/** For each type, its fields and their types: `number`, `boolean`, `any`, another type, or one of those with `[]`. */
const types: Record<string, Record<string, string>> = generated;

export type Findings = { warnings: Problem[]; problems: Problem[] };

export function checkEmbedded(value: unknown, type: string, path: Path, findings: Findings): void {
  if (value === null || type === 'any') return;
  const fields = types[type];
  const wrongType = (expected: string) => findings.problems.push({ path, message: `must be ${typeNames[expected]}` });

  if (type.endsWith('[]')) {
    if (!Array.isArray(value)) wrongType('array');
    else
      for (const [index, item] of value.entries()) checkEmbedded(item, type.slice(0, -2), [...path, index], findings);
  } else if (!fields) {
    if (typeof value !== type) wrongType(type);
  } else if (!isMap(value)) {
    wrongType('object');
  } else {
    for (const [name, inner] of Object.entries(value)) {
      const innerType = Object.hasOwn(fields, name) ? fields[name] : undefined;
      if (innerType) checkEmbedded(inner, innerType, [...path, name], findings);
      else findings.warnings.push(unknownField([...path, name], Object.keys(fields)));
    }
  }
}

/** A newer Kubernetes may know the field, so it stays. */
function unknownField(path: Path, realNames: string[]): Problem {
  const closest = nearest(String(path.at(-1)), realNames);
  return { path, message: `unknown field, which Kubernetes may refuse; the nearest real one is ${closest}` };
}
