import type { ManagedCluster } from '../../contract/cluster.ts';
import type { Config } from '../../contract/config/index.ts';
import type { Desired, Live, Secret } from '../../contract/objects.ts';
import { childMetadata } from '../child-metadata.ts';
import type { ServiceRole } from '../features.ts';
import { secretValue } from '../secret-data.ts';
import { poolerLabels, userListName } from './settings.ts';

export const userListKey = 'userlist.txt';

/**
 * When the list last changed. A pod reads its list only at start, so the value is copied to the pod template, which
 * rolls the pods. It is written with the list itself, so a crash in between loses no roll.
 */
export const changedAtKey = 'pgherd.io/user-list-changed-at';

export interface ListedUser {
  username: string;
  password: string;
}

interface Facts {
  users: ListedUser[];
  live: Live<Secret> | undefined;
  /** Pods may hold a list that nobody can read any more. */
  hasPods: boolean;
  now: Date;
}

/** https://www.pgbouncer.org/config.html#authentication-file-format */
const field = (text: string) => `"${text.replaceAll('"', '""')}"`;

const sortedLines = (text: string) => text.split('\n').sort().join('\n');

export function userList(cluster: ManagedCluster, config: Config, role: ServiceRole, facts: Facts): Desired<Secret> {
  const { users, live, hasPods, now } = facts;
  const wanted = users.map(({ username, password }) => `${field(username)} ${field(password)}\n`).join('');
  const present = secretValue(live, userListKey);
  // Zalando's operator writes the lines in no fixed order.
  const unchanged = present !== undefined && sortedLines(present) === sortedLines(wanted);
  const changedAt = unchanged || !hasPods ? live?.metadata.annotations?.[changedAtKey] : now.toISOString();
  const metadata = childMetadata(cluster, config, {
    name: userListName(cluster, role),
    annotations: changedAt ? { [changedAtKey]: changedAt } : {},
  });
  return {
    metadata: { ...metadata, labels: poolerLabels(cluster, config, role).describing },
    type: 'Opaque',
    data: { [userListKey]: Buffer.from(unchanged ? present : wanted).toString('base64') },
  };
}
