import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';

interface Incoming {
  method: string;
  hostname: string;
  headers: IncomingHttpHeaders;
}

export const securityHeaders = {
  // Mantine and Bull Board both write style elements. No style can fetch anything from elsewhere.
  'content-security-policy':
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'",
  'cache-control': 'no-store',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
};

/** Names that nobody outside can point at us: addresses, names of one label, and those of Kubernetes' Services. */
function isInternalName(hostname: string): boolean {
  return isIP(hostname.replace(/^\[|\]$/g, '')) !== 0 || /^[\w-]+$|\.svc(\.cluster\.local)?$/.test(hostname);
}

/** Why a request may come from a page of another site, by DNS rebinding or by forgery. */
export function objectionTo({ method, hostname, headers }: Incoming, allowedHosts: readonly string[]) {
  const name = hostname.toLowerCase();
  if (!isInternalName(name) && !allowedHosts.includes(name)) {
    return `the dashboard does not answer to the name ${name}; add it to PGHERD_DASHBOARD_HOSTS`;
  }
  const site = headers['sec-fetch-site'];
  const followedLink = method === 'GET' && headers['sec-fetch-mode'] === 'navigate';
  // Browsers send Sec-Fetch-Site only over HTTPS and to loopback; Origin covers the rest.
  const foreign = site ? site !== 'same-origin' && site !== 'none' : isForeignOrigin(headers);
  return foreign && !followedLink ? 'the dashboard takes no requests from other sites' : undefined;
}

function isForeignOrigin({ origin, host }: IncomingHttpHeaders): boolean {
  return origin !== undefined && !(URL.canParse(origin) && new URL(origin).host === host);
}

const proxyHeaders = ['forwarded', 'x-forwarded-for', 'x-forwarded-proto', 'x-real-ip', 'via', 'l5d-client-id'];

/** From this host and for this host. A sidecar proxy connects over loopback too, but names another host or itself. */
export function isLocal({ hostname, headers }: Incoming, address: string | undefined): boolean {
  return (
    ['127.0.0.1', '::1', '::ffff:127.0.0.1'].includes(address ?? '') &&
    ['localhost', '127.0.0.1', '[::1]'].includes(hostname) &&
    !proxyHeaders.some((name) => name in headers)
  );
}
