import { keepPreviousData, QueryCache, QueryClient, useQuery } from '@tanstack/react-query';

export type Query = Record<string, string | number | undefined>;

export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export const isRefusal = (error: unknown) => error instanceof ApiError && error.status < 500;

export function searchOf(query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  return given.length > 0 ? `?${new URLSearchParams(given.map(([key, value]) => [key, String(value)]))}` : '';
}

export async function call<T>(method: 'GET' | 'POST' | 'DELETE', path: string, body?: object): Promise<T> {
  const json = body && { headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  const response = await fetch(`/api${path}`, { method, ...json, signal: AbortSignal.timeout(30_000) }).catch(() => {
    throw new Error('the dashboard does not answer');
  });
  if (response.ok) return response.json();
  // A proxy's error page is no JSON.
  const { error = `the server answered ${response.status}` } = await response.json().catch(() => ({}));
  throw new ApiError(response.status, error);
}

export const sessionKey = ['session'];

export const queryClient = new QueryClient({
  // The next poll is the retry. A port-forward works while the browser believes itself offline.
  defaultOptions: { queries: { retry: false, networkMode: 'always' }, mutations: { networkMode: 'always' } },
  queryCache: new QueryCache({
    onError(error) {
      if (error instanceof ApiError && error.status === 401) forgetSession();
    },
  }),
});

export function forgetSession(): void {
  queryClient.setQueryData(sessionKey, null);
  queryClient.removeQueries({ queryKey: ['live'] });
}

export const refreshMs = 2000;

/** An answer that stays up to date while the tab is in view. */
export function useLive<T>(path: string, query: Query = {}) {
  return useQuery({
    queryKey: ['live', path, query],
    queryFn: () => call<T>('GET', path + searchOf(query)),
    refetchInterval: refreshMs,
    placeholderData: keepPreviousData,
  });
}
