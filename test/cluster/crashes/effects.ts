// Recognises side effects in what a worker writes to its sockets. TLS comes after that, so it is all plain text.
import { nameSqlEffect } from '../../support/sql-writes.ts';

export interface Effect {
  name: string;
  /** Given what has come back so far. Undefined while more is due. */
  judge(answer: string): 'made' | 'refused' | undefined;
}

const requestLine = /^([A-Z]+) (\S+) HTTP\/1\.1\r\n/;
/** These describe a job's work and change nothing for it. test/faults crashes after them. */
const telling = /\/(status|events)$/;

const judgeHttp: Effect['judge'] = (answer) => (/^HTTP\/1\.\d 2/.test(answer) ? 'made' : 'refused');

/** The command's result is the last frame. */
const judgeExec: Effect['judge'] = (answer) => {
  if (answer.includes('"status":"Success"')) return 'made';
  return answer.includes('"status":"Failure"') ? 'refused' : undefined;
};

/** ReadyForQuery ends the answer, and an error has a severity. */
const judgeSql: Effect['judge'] = (answer) => {
  if (!answer.slice(0, -1).endsWith('Z\0\0\0\x05')) return undefined;
  return answer.includes('SERROR\0') ? 'refused' : 'made';
};

/** Shortens an object's path to what holds in every run. */
const general = (object: string) =>
  object
    .replace(/\.(credentials|pending)\..*/, '.$1')
    .replace(/-\d$/, '-N')
    .replace(/^(fabriceventstreams\/db).*/, '$1');

export function effectOf(chunk: Buffer): Effect | undefined {
  const sql = nameSqlEffect(chunk);
  if (sql) return { name: sql, judge: judgeSql };

  const [, method, target] = requestLine.exec(chunk.toString('latin1')) ?? [];
  if (!target) return undefined;
  const { pathname, searchParams } = new URL(target, 'http://any');
  if (pathname.endsWith('/exec')) {
    const [program, , script] = searchParams.getAll('command');
    return { name: `exec ${program === '/bin/sh' ? script?.trim().split(' ')[0] : program}`, judge: judgeExec };
  }
  if (method === 'GET' || telling.test(pathname) || searchParams.has('dryRun')) return undefined;
  const object = /\/namespaces\/[^/]+\/(.*)/.exec(pathname)?.[1];
  return { name: object ? `${method} ${general(object)}` : `Patroni ${method} ${pathname}`, judge: judgeHttp };
}

const timesAndVersions = /\d{4}-\d\d-\d\dT[\d:.]+Z|"(resourceVersion|pgherd\.io\/applied)":"[^"]*"/g;

/** Leaves out what differs between two tries of one write: times, versions and headers. */
export function contentOf(sent: string): string {
  const [head = '', body = ''] = sent.split('\r\n\r\n');
  const [request] = head.split('\r\n');
  // What follows an exec's headers is masked at random.
  return `${request}\n${head.includes('/exec?') ? '' : body}`.replace(timesAndVersions, '');
}
