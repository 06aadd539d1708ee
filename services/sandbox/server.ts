import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const startTimeoutMs = 120_000;
const stopTimeoutMs = 20_000;

export interface ServerSpec {
  name: string;
  command: string;
  args: string[];
  logFile: string;
  /** Resolves once the server serves. It is called until it does. */
  probe: () => Promise<unknown>;
  spawnOptions?: Pick<SpawnOptions, 'cwd' | 'env' | 'uid' | 'gid'>;
  stopSignal?: NodeJS.Signals;
  killSignal?: NodeJS.Signals;
}

/** A child process that can be stopped and started again on the same port and data, and that never outlives us. */
export class Server {
  readonly #spec: ServerSpec;
  #child: ChildProcess | undefined;
  #exited: Promise<unknown> = Promise.resolve();

  constructor(spec: ServerSpec) {
    this.#spec = spec;
  }

  get name(): string {
    return this.#spec.name;
  }

  get logFile(): string {
    return this.#spec.logFile;
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  get running(): boolean {
    return this.#child?.exitCode === null && this.#child.signalCode === null;
  }

  /** The status of the last run, if it has ended other than by a signal. */
  get exitCode(): number | undefined {
    return this.#child?.exitCode ?? undefined;
  }

  /** Resolves when the present run ends, for whatever reason. */
  async exited(): Promise<void> {
    await this.#exited;
  }

  log(): string {
    return readFileSync(this.logFile, 'utf8');
  }

  /** Starts the process unless it runs, and waits until it serves. */
  async start(): Promise<void> {
    await this.spawn();
    const deadline = Date.now() + startTimeoutMs;
    while (!(await this.#serves())) {
      if (!this.running) throw this.failure('exited while starting');
      if (Date.now() > deadline) throw this.failure(`was not ready after ${startTimeoutMs / 1000} s`);
      await sleep(50);
    }
  }

  /** Starts the process without waiting for it to serve. */
  async spawn(): Promise<void> {
    if (this.running) return;
    const { command, args, spawnOptions, killSignal = 'SIGKILL' } = this.#spec;
    mkdirSync(dirname(this.logFile), { recursive: true });
    const log = openSync(this.logFile, 'a', 0o600);
    // In a process group of its own it misses the terminal's Ctrl-C, so we decide the order of shutdown.
    const child = spawn(command, args, { ...spawnOptions, detached: true, stdio: ['ignore', log, log] });
    closeSync(log);
    this.#child = child;
    this.#exited = new Promise((resolve) => child.once('close', resolve));
    if (child.pid) killWhenOrphaned(child, killSignal);
    await once(child, 'spawn');
  }

  /** Shuts down in order, or by force if that takes too long. */
  async stop(): Promise<void> {
    const force = setTimeout(() => this.signal('SIGKILL'), stopTimeoutMs);
    await this.#end(this.#spec.stopSignal ?? 'SIGTERM');
    clearTimeout(force);
  }

  /** Ends the process as a crash would. */
  async kill(): Promise<void> {
    await this.#end(this.#spec.killSignal ?? 'SIGKILL');
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  signal(signal: NodeJS.Signals): void {
    if (this.running) this.#child?.kill(signal);
  }

  failure(what: string): Error {
    const tail = this.log().trimEnd().split('\n').slice(-15).join('\n');
    return new Error(`${this.name} ${what}. The end of ${this.logFile}:\n${tail}`);
  }

  async #end(signal: NodeJS.Signals): Promise<void> {
    this.signal(signal);
    // A frozen process handles no signal until it is woken.
    this.signal('SIGCONT');
    await this.#exited;
  }

  async #serves(): Promise<boolean> {
    try {
      await this.#spec.probe();
      return this.running;
    } catch {
      return false;
    }
  }
}

/**
 * No handler of ours runs after SIGKILL, but the system closes our pipes. A shell waits on one: a line means that the
 * child has ended, and the end of input that we have.
 */
function killWhenOrphaned(child: ChildProcess, signal: NodeJS.Signals): void {
  const script = 'read -r line || { kill -s "$1" "$2"; kill -s CONT "$2"; }';
  const guard = spawn('/bin/sh', ['-c', script, 'pgherd-guard', signal.replace('SIG', ''), String(child.pid)], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  // A guard that someone else has ended needs no dismissal.
  guard.stdin.on('error', () => {});
  child.once('exit', () => guard.stdin.end('\n'));
}

/** A probe that wants status 200. */
export async function probeHttp(url: string): Promise<void> {
  const response = await fetch(url, { signal: AbortSignal.timeout(5000) });
  await response.arrayBuffer();
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
}
