import { hash } from 'node:crypto';

export type Random = ReturnType<typeof seeded>;

/** The same seed gives the same choices. The servers' timing is theirs, so a run is similar, never identical. */
export function seeded(seed: string) {
  let drawn = 0;
  const below = (limit: number) => hash('sha256', `${seed}/${drawn++}`, 'buffer').readUInt32BE() % limit;
  const shuffled = <T>(items: readonly T[]) =>
    items
      .map((item) => ({ item, place: below(2 ** 32) }))
      .sort((a, b) => a.place - b.place)
      .map(({ item }) => item);
  return {
    below,
    shuffled,
    pick: <T>(items: readonly T[]) => items[below(items.length)] as T,
    /** For a task that runs beside others, whose turn to draw would depend on timing. */
    fork: () => seeded(`${seed}/${drawn++}`),
  };
}
