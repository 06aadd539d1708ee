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
const loopback = ['127.0.0.0/8', '::1/128', '0.0.0.0/8', '::/128'];
// The last one is where AWS serves instance metadata over IPv6.
const linkLocal = ['169.254.0.0/16', 'fe80::/10', 'fd00:ec2::254/128'];

const plainName = (host: string) => host.toLowerCase().replace(/\.$/, '');

function matchesName(entry: string, host: string): boolean {
  if (entry === '*') return true;
  if (isIP(host)) return false;
  return entry.startsWith('*.') ? plainName(host).endsWith(plainName(entry.slice(1))) : isSameName(entry, host);
}

const isSameName = (entry: string, host: string) => plainName(entry) === plainName(host);

/** Whether an entry names the address on purpose. A block so wide that it has ordinary addresses too does not. */
function isListedWithin(ranges: readonly string[], allowed: readonly string[], address: string): boolean {
  const covering = (entries: readonly string[]) => entries.filter((entry) => blocks(entry)(address));
  const widthOf = (entry: string) => Number(entry.split('/')[1] ?? 128);
  const isInside = (entry: string, range: string) =>
    blocks(range)(entry.split('/')[0] ?? '') && widthOf(entry) >= widthOf(range);
  return covering(allowed).some((entry) => covering(ranges).some((range) => isInside(entry, range)));
}

/**
 * Why an ExternalPostgres may not connect to `address`, to which its `host` resolved. `allowed` holds host names,
 * `*.suffix` patterns, addresses and CIDR blocks. An empty list allows all but loopback and link-local addresses.
 */
export function addressRefusal(host: string, address: string, allowed: readonly string[]): string | undefined {
  const subject = host === address ? address : `${host} (${address})`;
  if (blocks(...linkLocal)(address)) {
    if (isListedWithin(linkLocal, allowed, address)) return undefined;
    return `${subject} is a link-local address, which external_allowed_hosts does not list`;
  }
  if (blocks(...loopback)(address)) {
    if (isListedWithin(loopback, allowed, address) || allowed.some((entry) => isSameName(entry, host)))
      return undefined;
    return `${subject} is a loopback address, which external_allowed_hosts does not list`;
  }
  if (allowed.length === 0 || blocks(...allowed)(address) || allowed.some((entry) => matchesName(entry, host)))
    return undefined;
  return `${subject} is not in external_allowed_hosts`;
}
