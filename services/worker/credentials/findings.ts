import { describeProblem } from '../../../shared/contract/cluster.ts';
import { done, type Outcome, stalled, waiting } from '../../../shared/domain/outcome.ts';
import type { DesiredRoles } from '../../../shared/domain/roles/model.ts';

/** Something that keeps one role from being as declared. It holds up no other role. */
export interface Finding {
  reason: string;
  message: string;
  role?: string;
  /** No person has to act. */
  waiting?: boolean;
  /** A retry cannot help: only an edit, which is an event. */
  final?: boolean;
}

const maxNamed = 5;

export function aboutRole(role: string, reason: string, message: string, extras: Partial<Finding> = {}): Finding {
  return { role, reason, message: `user ${JSON.stringify(role)}: ${message}`, ...extras };
}

export function manifestFindings({ problems, heldOrigins }: DesiredRoles): Finding[] {
  const final = heldOrigins.size === 0;
  return problems.map((problem) => ({ reason: 'InvalidUser', message: describeProblem(problem), final }));
}

/** Done if there are no findings. Otherwise the job retries with backoff, unless no retry can help. */
export function outcomeOf(findings: readonly Finding[], extras: Parameters<typeof done>[0] = {}): Outcome {
  const pressing = findings.some((finding) => !finding.waiting) ? findings.filter((one) => !one.waiting) : findings;
  const [first] = pressing;
  if (!first) return done(extras);
  const messages = [...new Set(pressing.map(({ message }) => message))].sort();
  const more = messages.length > maxNamed ? [`and ${messages.length - maxNamed} more`] : [];
  const recheck = findings.every(({ final }) => final) ? (extras.recheck ?? 'never') : undefined;
  const { details, warnings, wake } = extras;
  const message = [...messages.slice(0, maxNamed), ...more].join('; ');
  return (first.waiting ? waiting : stalled)(first.reason, message, { details, warnings, wake, recheck });
}
