import type { ClusterStatus } from '../../../../shared/contract/status.ts';
import { findCondition as find, troubleOf } from '../../../../shared/domain/health.ts';
import type { Notice } from '../../../../shared/kube/events.ts';

/** The Kubernetes Events that a change of status deserves: new trouble, new warnings, and becoming Ready. */
export function noticesFor(before: ClusterStatus, after: ClusterStatus): Notice[] {
  const notices: Notice[] = [];
  const trouble = troubleOf(after);
  if (trouble && find(before, trouble.type)?.message !== trouble.message) {
    notices.push({ type: 'Warning', reason: trouble.reason, message: trouble.message });
  }
  const warnings = after.warnings?.filter((warning) => !before.warnings?.includes(warning)) ?? [];
  if (warnings.length > 0) notices.push({ type: 'Warning', reason: 'Attention', message: warnings.join('; ') });
  if (find(before, 'Ready')?.status === 'False' && find(after, 'Ready')?.status === 'True') {
    notices.push({ type: 'Normal', reason: 'Ready', message: 'everything that the manifest declares is in place' });
  }
  return notices;
}
