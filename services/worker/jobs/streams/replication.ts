import { z } from 'zod';
import type { ManagedCluster } from '../../../../shared/contract/cluster.ts';
import type { Live, Pod } from '../../../../shared/contract/objects.ts';
import { type Findings, mergeFindings, mergePlans } from '../../../../shared/domain/databases/plan.ts';
import type { SqlChange } from '../../../../shared/domain/sql.ts';
import {
  dropPublication,
  observedPublicationSchema,
  planPublication,
} from '../../../../shared/domain/streams/publications.ts';
import { type DesiredSlots, type Slot, slotPatch, slotPrefix } from '../../../../shared/domain/streams/slots.ts';
import type { Server } from '../../../../shared/postgres/server.ts';
import type { Session } from '../../../../shared/postgres/session.ts';
import type { JobContext } from '../../job.ts';
import { patroniOf } from '../../remote.ts';
import { applyPlan, forEachDatabase, listDatabases } from '../../sql/each-database.ts';

type Context = JobContext<ManagedCluster>;

const publicationsQuery = `
  SELECT pubname AS name, coalesce(json_agg(member) FILTER (WHERE member.name IS NOT NULL), '[]') AS tables
    FROM pg_publication p
    LEFT JOIN LATERAL (
      SELECT nspname AS schema, relname AS name,
             EXISTS (SELECT FROM pg_inherits JOIN pg_publication_rel parent ON parent.prrelid = inhparent
                      WHERE inhrelid = c.oid AND parent.prpubid = p.oid) AS inherited
        FROM pg_publication_rel JOIN pg_class c ON c.oid = prrelid JOIN pg_namespace n ON n.oid = relnamespace
       WHERE prpubid = p.oid) member ON true
   WHERE starts_with(pubname, $1) AND pg_get_userbyid(pubowner) = current_user
   GROUP BY pubname`;

async function patchSlots(context: Context, primary: Live<Pod>, wanted: Slot[], unwanted: string[]) {
  if (wanted.length + unwanted.length === 0) return;
  const patroni = patroniOf(context);
  const slots = slotPatch(await patroni.config(primary), wanted, unwanted);
  const effects = Object.entries(slots).map(([name, slot]) => ({
    action: slot ? 'create' : 'drop',
    kind: 'Slot',
    name,
  }));
  if (effects.length > 0) await context.perform(effects, () => patroni.patchConfig(primary, { slots }));
}

/**
 * Converges the publications and slots, and returns the names of the slots that a consumer can read. A publication is
 * made before its slot, which could not decode changes from before it, and dropped after it, since it is the only
 * record that the slot was a stream's.
 */
export async function syncReplication(
  context: Context,
  server: Server,
  primary: Live<Pod>,
  { slots, held }: DesiredSlots,
) {
  const published: Slot[] = [];

  async function syncDatabase(database: string, session: Session): Promise<Findings> {
    const apply = (changes: SqlChange[]) => applyPlan(session, context.perform, mergePlans([{ changes }]));
    const live = await session.query(observedPublicationSchema, publicationsQuery, [slotPrefix]);
    const findings: Findings[] = [];
    for (const slot of slots.filter((wanted) => wanted.database === database)) {
      const change = planPublication(
        slot,
        live.find(({ name }) => name === slot.name),
      );
      const result = await apply(change ? [change] : []);
      if (!result.failed) published.push(slot);
      findings.push(result);
    }
    const isWanted = (name: string) => held.has(name) || slots.some((slot) => slot.name === name);
    const unwanted = live.map(({ name }) => name).filter((name) => !isWanted(name));
    await patchSlots(context, primary, [], unwanted);
    return mergeFindings([...findings, await apply(unwanted.map(dropPublication))]);
  }

  return server.withSession(server.database, async (session) => {
    const databases = (await listDatabases(session)).filter(({ name }) => name !== 'template1');
    const problems = slots
      .filter(({ database }) => !databases.some(({ name }) => name === database))
      .map(({ applicationId, database }) => `the stream of ${applicationId} waits for the database ${database}`);
    const synced = await forEachDatabase(databases, ({ name }) =>
      server.withSession(name, (own) => syncDatabase(name, own)),
    );
    await patchSlots(context, primary, published, []);

    const made = await session.query(
      z.object({ name: z.string() }),
      'SELECT slot_name AS name FROM pg_replication_slots',
    );
    const readable = published
      .map(({ name }) => name)
      .filter((name) => context.dryRun || made.some((slot) => slot.name === name));
    return { problems: [...problems, ...synced.problems], readable: new Set(readable) };
  });
}
