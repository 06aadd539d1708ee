import type { ReconcileKind } from '../../../shared/contract/jobs.ts';
import type { Holding } from '../../../shared/domain/credentials/credential.ts';
import type { Origin } from '../../../shared/domain/roles/model.ts';

const readers: Partial<Record<Origin, ReconcileKind>> = {
  system: 'workload',
  pooler: 'pooler',
  infrastructure: 'pooler',
  stream: 'streams',
};

export const secretReaders: readonly ReconcileKind[] = ['workload', 'pooler', 'streams'];

/** The jobs whose objects depend on these users' Secrets. Our own writes raise no event that would wake them. */
export function readersOf(written: readonly Pick<Holding, 'user'>[]): ReconcileKind[] {
  return [...new Set(written.flatMap(({ user }) => readers[user.origin] ?? []))];
}
