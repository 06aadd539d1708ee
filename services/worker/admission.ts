import { type Cluster, describeProblem, parseCluster } from '../../shared/contract/cluster.ts';
import type { Config } from '../../shared/contract/config/index.ts';
import type { Live, Unparsed } from '../../shared/contract/objects.ts';
import { isRecord } from '../../shared/domain/digest.ts';

export type Admission =
  | { ok: true; cluster: Cluster; warnings: string[] }
  | { ok: false; reason: 'InvalidManifest' | 'ForeignCRD'; message: string };

/** With Zalando's prefix rule on, a name must leave room for `-repl` in a Service name. */
const maxPrefixedName = 58;

/** Our CRD gives every manifest this field, and Zalando's prunes it. */
export function isUnderOurCrd({ status }: Unparsed): boolean {
  return isRecord(status) && status.observedGeneration !== undefined;
}

/** Whether jobs may act on a manifest that the API server returned. */
export function admit(manifest: Live<Unparsed>, config: Config): Admission {
  if (!isUnderOurCrd(manifest)) {
    return {
      ok: false,
      reason: 'ForeignCRD',
      message:
        "the installed CRD is not pgherd's, so the API server hides pgherd's own fields. Set enable_crd_registration " +
        "to false in Zalando's operator, then run: pgherd crds | kubectl apply --server-side --force-conflicts -f -",
    };
  }
  const parsed = parseCluster(manifest);
  if (!parsed.ok) return invalid(parsed.problems.map(describeProblem).join('; '));
  const { cluster } = parsed;
  if (cluster.kind === 'postgresql' && config.enable_team_id_clustername_prefix) {
    const prefix = `${cluster.spec.teamId.toLowerCase()}-`;
    if (!cluster.name.startsWith(prefix) || cluster.name.length > maxPrefixedName) {
      return invalid(
        `enable_team_id_clustername_prefix wants a name that starts with "${prefix}" and has at most ${maxPrefixedName} characters`,
      );
    }
  }
  return { ok: true, cluster, warnings: parsed.warnings.map(describeProblem) };
}

const invalid = (message: string): Admission => ({ ok: false, reason: 'InvalidManifest', message });
