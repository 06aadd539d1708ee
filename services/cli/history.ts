import { stringify } from 'yaml';
import { type HistoryQuery, type HistoryRecord, historyAnswerSchema } from '../../shared/contract/api.ts';
import { shortDuration } from '../../shared/domain/wording.ts';
import { messageOf, pause } from '../../shared/runtime/retry.ts';
import { DashboardClient, DashboardRefusal } from './dashboard-client.ts';
import { connect, parseTarget } from './kube-access.ts';
import type { DashboardOptions, KubeOptions, OutputOptions } from './options.ts';
import { plain, print, remark } from './output.ts';

interface HistoryOptions extends KubeOptions, OutputOptions, DashboardOptions {
  follow?: boolean;
  /** Milliseconds since 1970. */
  since?: number;
  tail?: number;
}

type ReadPage = (query: Partial<HistoryQuery>) => Promise<{ records: HistoryRecord[]; more: boolean }>;

const pageSize = 1000;
const followEveryMs = 500;

export async function history(name: string | undefined, options: HistoryOptions): Promise<void> {
  const { kube, namespace } = connect(options);
  const scope = name ? parseTarget(name, namespace) : { namespace };
  const dashboard = new DashboardClient(kube, options);
  const read: ReadPage = (query) =>
    dashboard.call('GET', '/api/history', historyAnswerSchema, { ...scope, limit: pageSize, ...query });
  const format = (record: HistoryRecord) => {
    if (options.output === 'json') return JSON.stringify(record);
    return options.output === 'yaml' ? `---\n${stringify(record).trimEnd()}` : lineOf(record, !name);
  };

  const start = options.tail === undefined ? idBefore(options.since ?? 0) : await idBeforeTail(read, options.tail);
  let after = start;
  const printNew = async () => {
    for (let more = true; more;) {
      const page = await read({ after });
      if (page.records.length > 0) print(page.records.map(format).join('\n'));
      after = page.records.at(-1)?.id ?? after;
      more = page.more;
    }
  };
  await printNew();
  if (options.follow) await follow(printNew);
  if (after === start) remark('No history found.');
  await dashboard.close();
}

/** An id that comes after every record of the millisecond before. */
const idBefore = (time: number) => (time > 0 ? `${Math.floor(time) - 1}-${'9'.repeat(15)}` : '0-0');

async function idBeforeTail(read: ReadPage, count: number): Promise<string> {
  let before: string | undefined;
  for (let remaining = count + 1; remaining > 0;) {
    const { records, more } = await read({ before, limit: Math.min(remaining, pageSize) });
    remaining -= records.length;
    before = records[0]?.id;
    if (!more && remaining > 0) return idBefore(0);
  }
  return before ?? idBefore(0);
}

/** Outlives a restart of the dashboard, and goes on where it stopped. */
async function follow(printNew: () => Promise<void>): Promise<never> {
  let trouble: string | undefined;
  while (true) {
    await pause(followEveryMs);
    try {
      await printNew();
      trouble = undefined;
    } catch (error) {
      if (error instanceof DashboardRefusal) throw error;
      if (!trouble) remark(`${messageOf(error)}; trying again`);
      trouble = messageOf(error);
    }
  }
}

function lineOf({ time, cluster, summary, actor, job }: HistoryRecord, withCluster: boolean): string {
  const subject = cluster ? `${cluster.namespace}/${cluster.name}` : 'operator';
  const text = job
    ? `  ${job.kind}: ${summary} (${shortDuration(job.durationMs)})`
    : summary + (actor ? `, by ${actor}` : '');
  return plain([time, ...(withCluster ? [subject] : []), text].join('  '));
}
