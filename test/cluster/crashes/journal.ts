// The two files through which a test and its workers talk. They outlast each worker.
import { appendFileSync, existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export interface Rules {
  /** Requests that contain this text pass as if they were reads. */
  spare?: string;
  /** The worker dies when it has asked Patroni for a restart or a switchover, while Patroni is still at work. */
  unanswered?: boolean;
  /** PgBouncer's clients have no `id`, as before 1.24. */
  olderPooler?: boolean;
}

export interface Entry {
  name: string;
  /** The same for a repetition of the write. */
  content: string;
  crashed: boolean;
}

export class Journal {
  readonly #rules: string;
  readonly #entries: string;

  constructor(directory: string) {
    this.#rules = join(directory, 'crash-rules.json');
    this.#entries = join(directory, 'crash-journal.jsonl');
  }

  /** Until the first story begins there are none, and workers live. */
  rules(): Rules | undefined {
    return existsSync(this.#rules) ? JSON.parse(readFileSync(this.#rules, 'utf8')) : undefined;
  }

  begin(rules: Rules) {
    writeFileSync(this.#entries, '');
    writeFileSync(`${this.#rules}.new`, JSON.stringify(rules));
    renameSync(`${this.#rules}.new`, this.#rules);
  }

  entries(): Entry[] {
    const lines = readFileSync(this.#entries, 'utf8').split('\n').slice(0, -1);
    return lines.map((line) => JSON.parse(line));
  }

  add(entry: Entry) {
    appendFileSync(this.#entries, `${JSON.stringify(entry)}\n`);
  }
}
