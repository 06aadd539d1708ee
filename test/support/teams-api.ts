import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll } from 'vitest';

/** A Teams API on loopback, for the surrounding file. A number in `teams` is a status to answer with. */
export function useTeamsApi(teams: Record<string, unknown>) {
  const token = 'teams-api-token';
  const api = {
    teams,
    token,
    /** What `oauth_token_secret_name` must hold. */
    secret: { 'read-only-token-type': 'Bearer', 'read-only-token-secret': token },
    url: '',
    paths: [] as string[],
  };
  const server = createServer(({ url = '', headers }, response) => {
    api.paths.push(url);
    const member = teams[decodeURIComponent(url.replace('/api/teams/', ''))] ?? 404;
    if (headers.authorization !== `Bearer ${token}`) response.writeHead(401).end();
    else if (typeof member === 'number') response.writeHead(member).end();
    else response.end(JSON.stringify({ member }));
  });
  beforeAll(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    api.url = `http://127.0.0.1:${server.address().port}/api/`;
  });
  afterAll(() => void server.close().closeAllConnections());
  return api;
}
