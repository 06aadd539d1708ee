import { BlockList, isIP } from 'node:net';

const familyOf = (address: string) => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

/** An address or a CIDR block as a matcher, which also knows IPv4 addresses in their IPv6 form. */
function blocks(...entries: string[]): (address: string) => boolean {
  const list = new BlockList();
  for (const entry of entries) {
    const [base = '', prefix] = entry.split('/');
    const bits = isIP(base) === 6 ? 128 : 32;
    const length = prefix === undefined ? bits : Number.parseInt(prefix, 10);
    if (isIP(base) && length >= 0 && length <= bits) list.addSubnet(base, length, familyOf(base));
  }
  return (address) => list.check(address.replace(/%.*/, ''), familyOf(address));
}

// A connection to the unspecified address reaches the local host too.
const isLoopback = blocks('127.0.0.0/8', '::1', '0.0.0.0/8', '::');
// The last one is where AWS serves instance metadata over IPv6.
const isLinkLocal = blocks('169.254.0.0/16', 'fe80::/10', 'fd00:ec2::254');

const plainName = (host: string) => host.toLowerCase().replace(/\.$/, '');

function matchesName(entry: string, host: string): boolean {
  if (entry === '*') return true;
  if (isIP(host)) return false;
  return entry.startsWith('*.') ? plainName(host).endsWith(plainName(entry.slice(1))) : isSameName(entry, host);
}

const isSameName = (entry: string, host: string) => plainName(entry) === plainName(host);

/** Whether an entry that itself lies inside the special range covers the address. `0.0.0.0/0` does not. */
function isListedWithin(range: (address: string) => boolean, allowed: readonly string[], address: string): boolean {
  return allowed.some((entry) => {
    const [base = '', prefix] = entry.split('/');
    return isIP(base) !== 0 && range(base) && Number(prefix ?? 8) >= 8 && blocks(entry)(address);
  });
}

/**
 * Why an ExternalPostgres may not connect to `address`, to which its `host` resolved. `allowed` holds host names,
 * `*.suffix` patterns, addresses and CIDR blocks. An empty list allows all but loopback and link-local addresses.
 */
export function addressRefusal(host: string, address: string, allowed: readonly string[]): string | undefined {
  const subject = host === address ? address : `${host} (${address})`;
  if (isLinkLocal(address)) {
    if (isListedWithin(isLinkLocal, allowed, address)) return undefined;
    return `${subject} is a link-local address, which external_allowed_hosts does not list`;
  }
  if (isLoopback(address)) {
    if (isListedWithin(isLoopback, allowed, address) || allowed.some((entry) => isSameName(entry, host)))
      return undefined;
    return `${subject} is a loopback address, which external_allowed_hosts does not list`;
  }
  if (allowed.length === 0 || blocks(...allowed)(address) || allowed.some((entry) => matchesName(entry, host)))
    return undefined;
  return `${subject} is not in external_allowed_hosts`;
}
