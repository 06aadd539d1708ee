import type { SqlChange } from '../sql.ts';

/** `problems` hold up the job's condition and `warnings` do not. Neither holds up any change. */
export interface Findings {
  problems: string[];
  warnings: string[];
}

export interface Plan extends Findings {
  changes: SqlChange[];
}

export function mergeFindings(all: Partial<Findings>[]): Findings {
  return {
    problems: all.flatMap(({ problems = [] }) => problems),
    warnings: all.flatMap(({ warnings = [] }) => warnings),
  };
}

export function mergePlans(plans: Partial<Plan>[]): Plan {
  const changes = plans.flatMap(({ changes = [] }) => changes).filter(({ statements }) => statements.length > 0);
  return { changes, ...mergeFindings(plans) };
}

/** Who is asking, and with which roles. */
export interface Claimant {
  /** `<kind>/<namespace>/<name>` on a server that others use too. Undefined on a cluster's own server. */
  manager: string | undefined;
  /** The manifest's roles that exist and are its own. */
  usable: ReadonlySet<string>;
}

export const quoted = (name: string) => JSON.stringify(name);
