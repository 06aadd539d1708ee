import { pino } from 'pino';
import { resources } from '../../shared/kube/resources.ts';
import { listAndWatch } from '../../shared/kube/watch.ts';

/** Without any progress. */
const patienceMs = 10 * 60_000;

/** Sees completion from outside, in the metadata of the objects. It never reads an operator's status. */
export class Judge {
  #objects = new Map();
  #listeners = new Set();

  static async watching(stack, kinds) {
    const judge = new Judge();
    const stop = new AbortController();
    stack.afterwards(() => stop.abort());
    const watch = (kind) =>
      new Promise((onListEnd) => {
        const onChange = (change, { metadata }) =>
          judge.#see(`${kind}/${metadata.name}`, change === 'DELETED' ? undefined : metadata);
        const handler = { onListed: (object) => onChange('ADDED', object), onChange, onListEnd };
        const selection = { namespace: stack.namespace, metadataOnly: true };
        void listAndWatch(stack.uncounted, resources[kind], selection, handler, {
          log: pino({ enabled: false }),
          signal: stop.signal,
        });
      });
    await Promise.all(kinds.map(watch));
    return judge;
  }

  /** `<kind>/<name>` */
  metadataOf(key) {
    return this.#objects.get(key);
  }

  /** Resolves once each of the objects has satisfied `holds`, which gets undefined for one that is absent. */
  until(keys, holds = (metadata) => metadata !== undefined) {
    const open = new Set(keys.filter((key) => !holds(this.#objects.get(key))));
    return new Promise((resolve, reject) => {
      const timer = setTimeout(
        () => reject(new Error(`${open.size} objects never got there, such as ${[...open][0]}`)),
        patienceMs,
      );
      const listener = (key, metadata) => {
        if (open.has(key) && holds(metadata)) {
          open.delete(key);
          timer.refresh();
        }
        if (open.size > 0) return;
        clearTimeout(timer);
        this.#listeners.delete(listener);
        resolve();
      };
      this.#listeners.add(listener);
      listener();
    });
  }

  #see(key, metadata) {
    const kept = metadata && { ...metadata, managedFields: undefined };
    if (kept) this.#objects.set(key, kept);
    else this.#objects.delete(key);
    for (const listener of this.#listeners) listener(key, kept);
  }
}

export const annotated = (key, value) => (metadata) => metadata?.annotations?.[key] === value;
