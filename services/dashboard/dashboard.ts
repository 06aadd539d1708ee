import type { Queues } from '../../shared/queue/queues.ts';
import type { Runtime } from '../../shared/runtime/service.ts';
import type { Gate } from './auth/gate.ts';
import type { Projections } from './projections.ts';

/** What the routes work with. */
export interface Dashboard extends Runtime {
  gate: Gate;
  projections: Projections;
  queues: Queues;
}
