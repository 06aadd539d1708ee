import { lookup } from 'node:dns/promises';
import { setTimeout } from 'node:timers/promises';

const timeoutMs = 4000;

/** The addresses of a host name, or an address as it is. IPv4 comes first, since many pods have no other route. */
export async function resolveHost(host: string): Promise<string[]> {
  const settled = new AbortController();
  const late = setTimeout(timeoutMs, undefined, { signal: settled.signal }).then(() => {
    throw new Error(`no answer after ${timeoutMs / 1000} s`);
  });
  try {
    const found = await Promise.race([lookup(host, { all: true }), late]);
    return found.sort((a, b) => a.family - b.family).map(({ address }) => address);
  } finally {
    settled.abort();
  }
}
