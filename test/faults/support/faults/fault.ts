import type { Random } from '../random.ts';
import type { Stack } from '../stack.ts';

export interface Fault {
  name: string;
  /** Faults with different targets can overlap. */
  target: 'pgherd' | 'Redis' | 'Kubernetes' | 'PostgreSQL' | 'manifests';
  /** Left out, it fits every stack. */
  fits?(stack: Stack): boolean;
  /** Runs before the edits begin. */
  prepare?(stack: Stack): Promise<unknown>;
  /** Resolves when the fault has ended. `lasting` waits for a usual fault's time. */
  inflict(stack: Stack, tools: { random: Random; lasting(): Promise<void> }): Promise<unknown>;
}
