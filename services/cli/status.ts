import type { ClusterState } from '../../shared/contract/cluster-states.ts';
import { byUrgency, countByState } from '../../shared/domain/health.ts';
import { healthOfManifest, statusOf } from '../../shared/domain/manifest-health.ts';
import { relativeTime, shortBytes } from '../../shared/domain/wording.ts';
import { connect, type Found, findCluster, labelOf, listClusters } from './kube-access.ts';
import type { KubeOptions, OutputOptions } from './options.ts';
import { plain, print, printData, remark, table } from './output.ts';

interface StatusOptions extends KubeOptions, OutputOptions {
  selector?: string;
  state?: ClusterState[];
  exitCode?: boolean;
}

type Row = ReturnType<typeof rowOf>;

function rowOf({ kind, manifest }: Found) {
  const { namespace, name, uid } = manifest.metadata;
  const status = statusOf(manifest);
  return { cluster: { kind, namespace, name, uid }, ...healthOfManifest(manifest, status), status };
}

/** Reads the manifests, so it works while pgherd or Redis is down. */
export async function status(name: string | undefined, options: StatusOptions): Promise<void> {
  const rows = name ? [await showOne(name, options)] : await showList(options);
  if (options.exitCode && rows.some(({ state }) => state !== 'Ready')) process.exitCode = 2;
}

async function showOne(name: string, options: StatusOptions): Promise<Row> {
  if (options.selector || options.state) throw new Error('--selector and --state filter a list; leave the name out');
  const { kube, namespace } = connect(options);
  const row = rowOf(await findCluster(kube, name, namespace));
  if (options.output) printData(row, options.output);
  else print(describe(row));
  return row;
}

async function showList(options: StatusOptions): Promise<Row[]> {
  const { kube, namespace } = connect(options);
  const { found, refusal } = await listClusters(kube, { namespace, labels: options.selector });
  if (refusal) remark(`warning: ${refusal.message}`);
  const rows = found
    .map(rowOf)
    .filter(({ state }) => options.state?.includes(state) ?? true)
    .sort(byUrgency);
  const counts = countByState(rows);
  if (options.output) printData({ counts, items: rows }, options.output);
  else if (rows.length === 0) remark(`No clusters found${namespace ? ` in the namespace ${namespace}` : ''}.`);
  else {
    const cells = [['NAMESPACE', 'NAME', 'KIND', 'STATE', 'CAUSE'], ...rows.map(cellsOf)];
    print(table(cells.map((row) => row.slice(namespace ? 1 : 0))));
    const present = Object.entries(counts).filter(([, count]) => count > 0);
    remark(present.map(([state, count]) => `${count} ${state}`).join(', '));
  }
  return rows;
}

const causeOf = ({ state, reason, message }: Row) => (state === 'Ready' ? '' : message || reason);

function cellsOf(row: Row): string[] {
  const { namespace, name, kind } = row.cluster;
  return [namespace, name, kind, row.state, causeOf(row)];
}

function describe(row: Row): string {
  const { conditions = [], members = [], users = [], warnings = [], backup } = row.status;
  const when = (time: string | undefined) => (time ? relativeTime(Date.parse(time), Date.now()) : '-');
  const section = (title: string, heads: string[], cells: string[][]) =>
    cells.length > 0 ? [`${title}:\n${table([heads, ...cells], '  ')}`] : [];
  const { kind, name, namespace } = row.cluster;
  return [
    plain(`${labelOf(kind, name)} in ${namespace} is ${[row.state, causeOf(row)].filter(Boolean).join(': ')}`),
    ...section(
      'Conditions',
      ['TYPE', 'STATUS', 'SINCE', 'REASON', 'MESSAGE'],
      conditions.map(({ type, status, lastTransitionTime, reason, message }) => [
        type,
        status,
        when(lastTransitionTime),
        reason,
        message,
      ]),
    ),
    ...section(
      'Members',
      ['NAME', 'ROLE', 'STATE', 'LAG', 'NODE'],
      members.map(({ name, role, state, lagBytes, node }) => [
        name,
        role,
        state,
        lagBytes === undefined ? '-' : shortBytes(lagBytes),
        node ?? '-',
      ]),
    ),
    ...section(
      'Users',
      ['NAME', 'LOGIN', 'LAST ROTATION', 'NEXT ROTATION', 'SECRET'],
      users.map(({ name, login, lastRotation, nextRotation, secret }) => [
        name,
        login ?? name,
        when(lastRotation),
        when(nextRotation),
        secret ?? '-',
      ]),
    ),
    ...section(
      'Old logins',
      ['NAME', 'CONNECTIONS', 'ENDS'],
      users
        .flatMap(({ oldLogins = [] }) => oldLogins)
        .map(({ name, connections, validUntil }) => [
          name,
          String(connections),
          validUntil ? when(validUntil) : 'on request',
        ]),
    ),
    ...section(
      'Logical backup',
      ['LAST SUCCESS', 'LAST FAILURE'],
      backup ? [[when(backup.lastSuccess), when(backup.lastFailure)]] : [],
    ),
    ...(warnings.length > 0 ? [['Warnings:', ...warnings.map(plain)].join('\n  ')] : []),
  ].join('\n\n');
}
