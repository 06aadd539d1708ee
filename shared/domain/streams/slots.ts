// Each application reads each database through one replication slot, and a publication of the same name.
import type { ManagedCluster, Problem } from '../../contract/cluster.ts';
import type { Stream } from '../../contract/manifest/companions.ts';
import type { DynamicConfig } from '../../contract/patroni.ts';
import { digest, isRecord } from '../digest.ts';
import { nameProblem } from '../sql-names.ts';

export const slotPrefix = 'fes_';
export const slotPlugin = 'pgoutput';

export interface Table {
  schema: string;
  name: string;
}

export interface Slot {
  name: string;
  database: string;
  applicationId: string;
  tables: Table[];
}

export const slotName = ({ database, applicationId }: Stream) =>
  `${slotPrefix}${database}_${applicationId.replaceAll('-', '_')}`;

export function parseTable(written: string): Table {
  const dot = written.indexOf('.');
  return dot < 0
    ? { schema: 'public', name: written }
    : { schema: written.slice(0, dot), name: written.slice(dot + 1) };
}

function streamProblem(stream: Stream, all: Stream[]): string | undefined {
  const name = slotName(stream);
  if (!/^[a-z0-9_]{1,63}$/.test(name))
    return `its slot ${JSON.stringify(name)} may have only lower-case letters, digits and "_", at most 63`;
  const rival = all.find((other) => slotName(other) === name && other.applicationId !== stream.applicationId);
  if (rival) return `it would share the slot ${name} with the application ${rival.applicationId}`;
  const tables = Object.keys(stream.tables);
  const unusable = tables.find((table) => Object.values(parseTable(table)).some(nameProblem));
  if (unusable !== undefined) return `${JSON.stringify(unusable)} cannot name a table`;
  return tables.length === 0 ? 'it needs at least one table' : undefined;
}

export interface DesiredSlots {
  slots: Slot[];
  /** Slots that stay as they are: those of a stream with a problem, and those in `spec.patroni.slots`. */
  held: Set<string>;
  problems: Problem[];
}

export function desiredSlots({ spec }: ManagedCluster): DesiredSlots {
  const streams = spec.streams ?? [];
  const slots = new Map<string, Slot>();
  const held = new Set<string>();
  const problems: Problem[] = [];
  for (const [index, stream] of streams.entries()) {
    const name = slotName(stream);
    const message = streamProblem(stream, streams);
    if (message) {
      problems.push({ path: ['spec', 'streams', index], message });
      held.add(name);
    }
    const tables = [...(slots.get(name)?.tables ?? []), ...Object.keys(stream.tables).map(parseTable)];
    slots.set(name, { name, database: stream.database, applicationId: stream.applicationId, tables });
  }
  const usable = [...slots.values()].filter(({ name }) => !held.has(name));
  return { slots: usable, held: new Set([...held, ...Object.keys(spec.patroni?.slots ?? {})]), problems };
}

/** The change to Patroni's permanent slots, which it keeps across failovers. Null removes one. */
export function slotPatch(live: DynamicConfig, wanted: Slot[], unwanted: string[]): Record<string, object | null> {
  const present = isRecord(live.slots) ? live.slots : {};
  const patch: Record<string, object | null> = {};
  for (const { name, database } of wanted) {
    const definition = { type: 'logical', database, plugin: slotPlugin };
    const found = isRecord(present[name]) ? present[name] : {};
    if (digest({ ...found, ...definition }) !== digest(found)) patch[name] = definition;
  }
  for (const name of unwanted) if (name in present) patch[name] = null;
  return patch;
}
