const powersOfTen: Record<string, number> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };
const powersOfTwo: Record<string, bigint> = { Ki: 10n, Mi: 20n, Gi: 30n, Ti: 40n, Pi: 50n, Ei: 60n };

const quantityPattern = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:([KMGTPE]i|[numkMGTPE])|[eE]([+-]?\d+))?$/;

/**
 * A Kubernetes quantity in thousandths, the finest unit that the API server keeps, and to which it rounds up. An absent
 * one is zero. The digits are scaled before they become a float, so that all ways to write an amount give one number.
 */
export function quantityValue(quantity = '0'): number {
  const match = quantityPattern.exec(quantity);
  if (!match) return Number.NaN;
  const [, sign, whole = '', fraction = '', suffix = '', exponent = powersOfTen[suffix] ?? 0] = match;
  const digits = BigInt(whole + fraction) << (powersOfTwo[suffix] ?? 0n);
  return Math.ceil(Number(`${sign}${digits}e${BigInt(exponent) + BigInt(3 - fraction.length)}`));
}
