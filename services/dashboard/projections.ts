import type { Redis } from 'ioredis';
import pLimit from 'p-limit';
import type { HistoryAnswer, HistoryQuery } from '../../shared/contract/api.ts';
import type { LogEntry } from '../../shared/contract/events.ts';
import { evolve, type Fleet, startOfLog } from '../../shared/domain/fleet.ts';
import { Summaries } from '../../shared/domain/fleet-summary.ts';
import { recordOf } from '../../shared/domain/history.ts';
import { entriesById, firstEntryId, readRange } from '../../shared/event-log/log.ts';
import { callsForReload, loadFleet } from '../../shared/event-log/projection.ts';
import { HistoryIndex } from './history-index.ts';

const keptIdleMs = 10 * 60_000;

/** A fold of the log that catches up when it is read, and lets go of its memory when nobody has read it for a while. */
class Fold<State extends { position: string }> {
  readonly #redis: Redis;
  readonly #start: () => Promise<State>;
  readonly #step: (state: State, entry: LogEntry) => void;
  readonly #inTurn = pLimit(1);
  readonly #expiry = setTimeout(() => (this.#state = undefined), keptIdleMs).unref();
  #state: State | undefined;

  constructor(redis: Redis, start: () => Promise<State>, step: (state: State, entry: LogEntry) => void) {
    this.#redis = redis;
    this.#start = start;
    this.#step = step;
  }

  read(): Promise<State> {
    return this.#inTurn(async () => {
      this.#expiry.refresh();
      if (!this.#state || !(await this.#catchUp(this.#state))) {
        this.#state = undefined;
        const state = await this.#start();
        for await (const entries of readRange(this.#redis, state.position)) this.#apply(state, entries);
        this.#state = state;
      }
      return this.#state;
    });
  }

  /** False if the fold has to start afresh: Redis has lost its last entry, or somebody asked for a replay. */
  async #catchUp(state: State): Promise<boolean> {
    if (state.position === startOfLog || (await entriesById(this.#redis, [state.position])).length === 0) return false;
    for await (const entries of readRange(this.#redis, state.position)) {
      if (callsForReload(entries)) return false;
      this.#apply(state, entries);
    }
    return true;
  }

  #apply(state: State, entries: LogEntry[]): void {
    for (const entry of entries) this.#step(state, entry);
  }
}

export class Projections {
  readonly #redis: Redis;
  readonly #fleet: Fold<Fleet>;
  readonly #index: Fold<HistoryIndex>;
  readonly #summaries = new Summaries();

  constructor(redis: Redis) {
    this.#redis = redis;
    this.#fleet = new Fold(redis, () => loadFleet(redis), evolve);
    this.#index = new Fold(
      redis,
      async () => new HistoryIndex(),
      (index, entry) => index.add(entry),
    );
  }

  async fleet() {
    const fleet = await this.#fleet.read();
    return { summaries: this.#summaries.of(fleet), configProblem: fleet.configProblem };
  }

  async historyIndex(): Promise<HistoryIndex> {
    const index = await this.#index.read();
    index.forgetBefore(await firstEntryId(this.#redis));
    return index;
  }

  async history(
    index: HistoryIndex,
    query: HistoryQuery,
    wanted: Parameters<HistoryIndex['page']>[1],
  ): Promise<HistoryAnswer> {
    const { ids, more } = index.page(query, wanted);
    const entries = await entriesById(this.#redis, ids);
    return { records: entries.flatMap(({ id, event }) => (event ? [recordOf({ id, event })] : [])), more };
  }
}
