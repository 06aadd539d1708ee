import pg from 'pg';
import type { Effect } from '../contract/jobs.ts';

/** Quotes a name. The caller has checked its length with `nameProblem`, since PostgreSQL would truncate it. */
export const ident = (name: string): string => pg.escapeIdentifier(name);

export const literal = (text: string): string => pg.escapeLiteral(text);

/** Gives the administrator the privileges of a role, on a server of that major version. */
export function joinStatement(role: string, version: number): string {
  return `GRANT ${ident(role)} TO CURRENT_USER${version >= 16 ? ' WITH INHERIT TRUE, SET TRUE' : ''}`;
}

/** Statements that succeed or fail together, and apart from every other change. */
export interface SqlChange {
  /** Without a `detail`, history and plans show the statements, less any password verifier. */
  effect: Effect;
  statements: readonly string[];
  /** One statement that PostgreSQL refuses inside a transaction, such as CREATE DATABASE. */
  alone?: boolean;
}

export interface SqlFailure<C extends SqlChange = SqlChange> {
  change: C;
  /** The SQLSTATE. */
  code: string | undefined;
  message: string;
}

const verifierClause = /PASSWORD '(SCRAM-SHA-256\$|md5)[^']*'/g;

export function effectOf({ effect, statements }: SqlChange): Effect {
  return { ...effect, detail: effect.detail ?? statements.join('; ').replace(verifierClause, "PASSWORD '...'") };
}

export function describeFailure({ change: { effect }, message }: SqlFailure): string {
  return `cannot ${effect.action} ${effect.kind.toLowerCase()} ${effect.name}: ${message}`;
}
