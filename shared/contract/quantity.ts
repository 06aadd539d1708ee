const factors: Record<string, number> = {
  m: 1e-3,
  k: 1e3,
  M: 1e6,
  G: 1e9,
  T: 1e12,
  P: 1e15,
  E: 1e18,
  Ki: 2 ** 10,
  Mi: 2 ** 20,
  Gi: 2 ** 30,
  Ti: 2 ** 40,
  Pi: 2 ** 50,
  Ei: 2 ** 60,
};

/** A Kubernetes quantity in thousandths, the finest unit that the API server keeps. An absent one is zero. */
export function quantityValue(quantity = '0'): number {
  const suffix = /[A-Za-z]*$/.exec(quantity)?.[0] ?? '';
  return Math.round(Number.parseFloat(quantity) * (factors[suffix] ?? 1) * 1000);
}
