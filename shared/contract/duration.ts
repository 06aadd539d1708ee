const unitMs = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

const term = /(\d+(?:\.\d+)?)(ns|us|µs|ms|s|m|h|d)/gy;

/** Milliseconds in a duration as Go writes it (`90s`, `1h30m`), with `d` for days as well. */
export function parseDuration(written: string): number | undefined {
  if (written === '0') return 0;
  const terms = [...written.matchAll(term)];
  if (terms.length === 0 || terms.map(([whole]) => whole).join('') !== written) return undefined;

  const total = terms.reduce((sum, [, amount, unit]) => sum + Number(amount) * unitMs[unit as keyof typeof unitMs], 0);
  return total <= Number.MAX_SAFE_INTEGER ? total : undefined;
}
