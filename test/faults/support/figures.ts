import type { Round } from './campaign.ts';

const seconds = (ms: number) => Number((ms / 1000).toFixed(1));

export function spread(values: number[]) {
  const sorted = values.toSorted((a, b) => a - b);
  const at = (share: number) => sorted[Math.ceil(share * sorted.length) - 1] ?? Number.NaN;
  return { median: at(0.5), p95: at(0.95), max: at(1) };
}

/** A round counts for each of its faults, so a fault's worst time may be due to another that overlapped it. */
export function printRounds(rounds: Round[]) {
  const row = (chosen: Round[]) => ({
    rounds: chosen.length,
    ...spread(chosen.map(({ recoveryMs }) => seconds(recoveryMs))),
    'over 20 s': chosen.filter(({ recoveryMs }) => recoveryMs > 20_000).length,
  });
  const names = rounds.flatMap(({ faults }) => faults);
  const byFault = [...new Set(names)]
    .sort()
    .map((name) => [name, row(rounds.filter(({ faults }) => faults.includes(name)))]);
  const edits = rounds.reduce((sum, round) => sum + round.edits, 0);
  console.log(`${edits} edits through ${names.length} faults. Seconds from a fault's end to full service:`);
  console.table({ ...Object.fromEntries(byFault), all: row(rounds) });
}
