import type { ManagedCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import type { Live, PersistentVolumeClaim } from '../../contract/objects.ts';
import { quantityValue } from '../../contract/quantity.ts';
import { dataVolume, ordinalOf } from './names.ts';

type Claim = Live<PersistentVolumeClaim>;

export function isDataClaim(claim: Claim, { name }: ManagedCluster): boolean {
  return claim.metadata.name === `${dataVolume}-${name}-${ordinalOf(claim)}`;
}

/** The claims to grow. Kubernetes resizes only bound ones, and shrinks none. */
export function planGrowth({ spec: { volume } }: ManagedCluster, config: Config, claims: readonly Claim[]) {
  const sizeOf = (claim: Claim) => claim.spec?.resources?.requests?.storage;
  const excess = (claim: Claim) => quantityValue(sizeOf(claim)) - quantityValue(volume.size);
  const small = claims.filter((claim) => excess(claim) < 0 && claim.status?.phase === 'Bound');
  const staysBecause = (why: string) => (claim: Claim) =>
    `claim ${claim.metadata.name} stays at ${sizeOf(claim)}: ${why}`;

  const warnings = claims.filter((claim) => excess(claim) > 0).map(staysBecause('a volume cannot shrink'));
  if (config.storage_resize_mode !== 'off') return { grow: small, warnings };
  return { grow: [], warnings: [...warnings, ...small.map(staysBecause('storage_resize_mode is off'))] };
}
