// Preloaded into a worker, it lets side effects out one at a time, and kills the process as the answer to one arrives.
import { Socket } from 'node:net';
import { contentOf, type Effect, effectOf } from './effects.ts';
import { Journal, type Rules } from './journal.ts';

const journal = new Journal(String(process.env.CRASH_JOURNAL));
const { write, push } = Socket.prototype;

/** For each socket that carries an effect: what was sent, and who waits for the answer. */
const calls = new Map<Socket, { sent: string; onAnswer?(chunk: Buffer): void }>();
let lastTurn = Promise.resolve();

/**
 * A run may have to repeat a write to get to the next, as when it marks a pod before it starts a script. So a write
 * that has been crashed after passes when it comes again behind the same write as then.
 */
function conclude(name: string, sent: string) {
  const content = contentOf(sent);
  const entries = journal.entries();
  const before = entries.at(-1)?.content;
  const crashed = !entries.some((entry, index) => entry.content === content && entries[index - 1]?.content === before);
  journal.add({ name, content, crashed });
  if (crashed) process.kill(process.pid, 'SIGKILL');
}

function letOut(socket: Socket, { name, judge }: Effect, rules: Rules) {
  const call = calls.get(socket);
  return new Promise<void>((resolve) => {
    if (!call || socket.destroyed) return resolve();
    const end = (made: boolean) => {
      socket.off('close', hungUp);
      calls.delete(socket);
      if (made) conclude(name, call.sent);
      resolve();
    };
    // Patroni carries on when a caller gives up.
    const hungUp = () => end(true);
    let answer = '';
    call.onAnswer = (chunk) => {
      answer += chunk.toString('latin1');
      const verdict = judge(answer);
      if (verdict) end(verdict === 'made');
    };
    socket.once('close', hungUp).uncork();
    if (rules.unanswered && name.startsWith('Patroni POST')) end(true);
  });
}

Socket.prototype.write = function (this: Socket, data, ...rest) {
  const chunk = Buffer.from(data);
  const effect = calls.has(this) ? undefined : effectOf(chunk);
  const rules = effect && journal.rules();
  if (effect && rules && !(rules.spare && chunk.includes(rules.spare))) {
    this.cork();
    // Two servers may get the same statement.
    calls.set(this, { sent: `${this.remoteAddress} ` });
    lastTurn = lastTurn.then(() => letOut(this, effect, rules));
  }
  const call = calls.get(this);
  if (call) call.sent += chunk.toString('latin1');
  return write.call(this, data, ...rest);
};

/** Renames the column `id` where it follows another in the answer to SHOW CLIENTS. */
function hideClientIds(chunk: Buffer) {
  const at = chunk.includes('close_needed\0') ? chunk.indexOf('\xff\xff\0\0id\0', 0, 'latin1') : -1;
  if (at >= 0 && journal.rules()?.olderPooler) chunk.write('no', at + 4);
}

Socket.prototype.push = function (this: Socket, chunk, ...rest) {
  if (Buffer.isBuffer(chunk)) {
    hideClientIds(chunk);
    calls.get(this)?.onAnswer?.(chunk);
  }
  return push.call(this, chunk, ...rest);
};
