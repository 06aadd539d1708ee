import { z } from 'zod';
import { ident, type SqlChange } from '../sql.ts';
import type { Slot, Table } from './slots.ts';

export const observedPublicationSchema = z.object({
  name: z.string(),
  /** `inherited` marks a table that PostgreSQL added because its parent is published. */
  tables: z.array(z.object({ schema: z.string(), name: z.string(), inherited: z.boolean() })),
});
export type ObservedPublication = z.infer<typeof observedPublicationSchema>;

const qualified = ({ schema, name }: Table) => `${ident(schema)}.${ident(name)}`;

/** Undefined if the publication is as it should be. */
export function planPublication(slot: Slot, live: ObservedPublication | undefined): SqlChange | undefined {
  const { name } = slot;
  const wanted = new Set(slot.tables.map(qualified));
  const list = [...wanted].sort().join(', ');
  if (!live) {
    const statements = [`CREATE PUBLICATION ${ident(name)} FOR TABLE ${list} WITH (publish = 'insert, update')`];
    return { effect: { action: 'create', kind: 'Publication', name }, statements };
  }
  const present = live.tables.filter((table) => !table.inherited || wanted.has(qualified(table))).map(qualified);
  if (present.sort().join(', ') === list) return undefined;
  const statements = [`ALTER PUBLICATION ${ident(name)} SET TABLE ${list}`];
  return { effect: { action: 'update', kind: 'Publication', name }, statements };
}

export function dropPublication(name: string): SqlChange {
  return {
    effect: { action: 'drop', kind: 'Publication', name },
    statements: [`DROP PUBLICATION IF EXISTS ${ident(name)}`],
  };
}
