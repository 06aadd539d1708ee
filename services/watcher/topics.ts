import { digest } from '../../shared/domain/digest.ts';

/** An object's version in each topic that it bears on. */
export type Versions = Record<string, string>;

/** A digest has 48 bits, so sums of a few stay exact in a double. */
const modulus = 2 ** 48;

/** One number per topic that changes with any of its objects: the sum of their digests, whatever their order. */
export class Topics {
  readonly #sums = new Map<string, number>();

  digest(topics: readonly string[]): string {
    return topics.reduce((sum, topic) => (sum + (this.#sums.get(topic) ?? 0)) % modulus, 0).toString(36);
  }

  /** Moves an object from one set of versions to another, and returns the topics that this changes. */
  move(uid: string, before: Versions, after: Versions): string[] {
    const changed = Object.keys({ ...before, ...after }).filter((topic) => before[topic] !== after[topic]);
    const weight = (version: string | undefined) =>
      version === undefined ? 0 : Number.parseInt(digest(uid + version), 16);
    for (const topic of changed) {
      const sum = ((this.#sums.get(topic) ?? 0) - weight(before[topic]) + weight(after[topic]) + modulus) % modulus;
      if (sum === 0) this.#sums.delete(topic);
      else this.#sums.set(topic, sum);
    }
    return changed;
  }
}
