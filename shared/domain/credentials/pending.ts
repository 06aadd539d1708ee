import { hash } from 'node:crypto';
import { z } from 'zod';
import type { Cluster } from '../../contract/cluster.ts';
import { childMarkers } from '../../contract/markers.ts';
import type { Desired, Secret } from '../../contract/objects.ts';
import { ownerKey } from '../apply-plan.ts';
import { encodeData, secretValue } from '../secret-data.ts';
import { type Assignment, credentialSchema, type Holding } from './credential.ts';
import { parseDatedLogin, pendingSecretName } from './names.ts';

/** As many as fit in one Secret with room to spare. */
export const maxPending = 1000;

const dataKey = 'credentials.json';
const entriesSchema = z.array(z.object({ role: z.string(), replaces: z.string(), credential: credentialSchema }));

function identityOf({ published }: Holding): string {
  return published ? hash('sha256', JSON.stringify([published.username, published.password])) : '';
}

/**
 * Holds new credentials from before the server has them until they are published. It inherits no metadata, so that
 * nothing reloads or copies it, and lacks the cluster's label, so that its short life wakes no job.
 */
export function buildPending(cluster: Cluster, replacements: readonly Assignment[]): Desired<Secret> {
  const { apiVersion, kind, namespace, name, uid } = cluster;
  const entries = replacements.map(({ holding, credential }) => ({
    role: holding.user.name,
    replaces: identityOf(holding),
    credential,
  }));
  return {
    metadata: {
      namespace,
      name: pendingSecretName(cluster),
      annotations: { [childMarkers.owner]: ownerKey(cluster) },
      ownerReferences: [{ apiVersion, kind, name, uid }],
    },
    immutable: true,
    data: encodeData({ [dataKey]: JSON.stringify(entries) }),
  };
}

function entriesOf(pending: Secret | undefined) {
  try {
    return entriesSchema.parse(JSON.parse(secretValue(pending, dataKey) ?? '[]'));
  } catch {
    // Nothing is lost with it: the published passwords are checked against the server next.
    return [];
  }
}

export const pendingRoles = (pending: Secret | undefined) => entriesOf(pending).map(({ role }) => role);

/** What an interrupted run left to do. An entry is void once the Secret holds anything but what it was to replace. */
export function unfinishedReplacements(pending: Secret, holdings: readonly Holding[]): Assignment[] {
  const entries = new Map(entriesOf(pending).map((entry) => [entry.role, entry]));
  return holdings.flatMap((holding) => {
    const { name } = holding.user;
    const entry = entries.get(name);
    if (!entry || holding.keptBy || entry.replaces !== identityOf(holding)) return [];
    const { credential } = entry;
    return credential.username === name || parseDatedLogin(name, credential.username) ? [{ holding, credential }] : [];
  });
}
