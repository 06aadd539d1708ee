import type { FastifyInstance } from 'fastify';
import {
  type FleetAnswer,
  fleetQuerySchema,
  type HistoryAnswer,
  historyQuerySchema,
  type RotationsAnswer,
  rotationsQuerySchema,
} from '../../../shared/contract/api.ts';
import { matching } from '../../../shared/domain/fleet-summary.ts';
import { byUrgency, countByState } from '../../../shared/domain/health.ts';
import { calendarOf, countOverdue, rotationsOf } from '../../../shared/domain/rotation-calendar.ts';
import type { Caller } from '../auth/caller.ts';
import type { Dashboard } from '../dashboard.ts';
import { HttpError } from '../http-error.ts';

/** The answers that span clusters. Each holds only those that the caller may list. */
export function fleetRoutes(app: FastifyInstance, { gate, projections }: Dashboard): void {
  async function fleetOf(caller: Caller) {
    const { summaries, configProblem } = await projections.fleet();
    const sees = await caller.visibility(summaries.map(({ cluster }) => cluster));
    return {
      visible: summaries.filter(({ cluster }) => sees(cluster)),
      configProblem: (await caller.mayEverywhere('list')) ? configProblem : undefined,
    };
  }

  app.get('/api/fleet', async (request): Promise<FleetAnswer> => {
    const caller = await gate.callerOf(request);
    const query = fleetQuerySchema.parse(request.query);
    const { visible, configProblem } = await fleetOf(caller);
    const found = matching(visible, query);
    const chosen = found.filter(({ state }) => state === (query.state ?? state)).sort(byUrgency);
    return {
      counts: countByState(found),
      total: chosen.length,
      items: chosen.slice(query.offset, query.offset + query.limit).map(({ details: _, ...summary }) => summary),
      namespaces: [...new Set(visible.map(({ cluster }) => cluster.namespace))].sort(),
      overdueRotations: countOverdue(visible, Date.now()),
      configProblem,
    };
  });

  app.get('/api/rotations', async (request): Promise<RotationsAnswer> => {
    const caller = await gate.callerOf(request);
    const query = rotationsQuerySchema.parse(request.query);
    const { visible } = await fleetOf(caller);
    const now = Date.now();
    return calendarOf(rotationsOf(visible, now), query, now);
  });

  app.get('/api/history', async (request): Promise<HistoryAnswer> => {
    const caller = await gate.callerOf(request);
    const query = historyQuerySchema.parse(request.query);
    const { kind, namespace, name } = query;
    if (namespace) {
      const kinds = await caller.demandReading({ kind, namespace, name });
      return projections.history(
        await projections.historyIndex(),
        query,
        (subject) =>
          subject?.namespace === namespace && kinds.includes(subject.kind) && (!name || subject.name === name),
      );
    }
    if (name) throw new HttpError(400, 'name: needs a namespace');
    const index = await projections.historyIndex();
    const sees = await caller.visibility(index.subjects());
    const seesOperator = !kind && (await caller.mayEverywhere('list'));
    return projections.history(index, query, (subject) =>
      subject ? (!kind || subject.kind === kind) && sees(subject) : seesOperator,
    );
  });
}
