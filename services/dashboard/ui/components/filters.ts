import { useSearchParams } from 'wouter';
import { type Query, searchOf } from '../api.ts';

/** Filters and the page number live in the address, so that a view can be linked to and Back returns to it. */
export function useFilters() {
  const [params, setParams] = useSearchParams();
  const { page, ...filters }: Record<string, string | undefined> = Object.fromEntries(params);
  return {
    filters,
    page: Math.max(1, Math.floor(Number(page)) || 1),
    /** Returns to the first page, unless the changes name another. */
    change: (changes: Query) => setParams(searchOf({ ...filters, ...changes }), { replace: true }),
  };
}
