import { createReadStream, statSync } from 'node:fs';
import { text } from 'node:stream/consumers';

export interface KubeRequest {
  verb: string;
  /** Plural, with its subresource: `secrets`, `postgresqls/status`. */
  resource: string;
  namespace?: string;
  name?: string;
  status: number;
  user: string;
  dryRun: boolean;
}

export const isWrite = ({ verb, dryRun }: KubeRequest) => !['get', 'list'].includes(verb) && !dryRun;

/**
 * Returns a function that lists the requests of pgherd which the API server has answered since this call. Watches are
 * left out: each is logged when it expires, which happens every few seconds whatever a test does.
 */
export function followAuditLog(file: string) {
  const start = statSync(file).size;
  return async (): Promise<KubeRequest[]> => {
    // The last line may be half written.
    const lines = (await text(createReadStream(file, { start }))).split('\n').slice(0, -1);
    return lines
      .filter((line) => line.startsWith('{"kind":"Event"') && line.includes('"userAgent":"pgherd'))
      .map((line) => JSON.parse(line))
      .filter(({ verb }) => verb !== 'watch')
      .map(({ verb, objectRef = {}, responseStatus, user, requestURI }) => ({
        verb,
        resource: [objectRef.resource, objectRef.subresource].filter(Boolean).join('/'),
        namespace: objectRef.namespace,
        name: objectRef.name,
        status: responseStatus?.code,
        user: user.username,
        dryRun: requestURI.includes('dryRun='),
      }));
  };
}
