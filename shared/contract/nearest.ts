import { closest, distance } from 'fastest-levenshtein';

// Comparing costs time in proportion to length, and no real name comes near this.
const longestName = 100;

const fold = (name: string) => name.slice(0, longestName).toLowerCase().replace(/[-_]/g, '');

/** The real name that `name` most likely stands for. Case, `-` and `_` count for nothing. */
export function nearest(name: string, realNames: readonly string[]): string | undefined {
  const byFolded = new Map(realNames.map((real) => [fold(real), real]));
  const folded = fold(name);
  const all = [...byFolded.keys()];
  const best = closest(folded, all);
  if (best === undefined || distance(folded, best) <= 2) return byFolded.get(best);

  // `instances` stands for `numberOfInstances`, though other names are fewer edits away.
  const containing = all.filter((real) => real.includes(folded));
  return byFolded.get(containing.length > 0 ? closest(folded, containing) : best);
}
