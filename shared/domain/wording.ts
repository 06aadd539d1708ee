// Quantities in words, for the CLI and the dashboard's pages alike.

/** In the largest unit of which there are at least two: `38 ms`, `90 s`, `5 min`, `3 d`. */
export function shortDuration(ms: number): string {
  const units = [
    ['d', 86_400_000],
    ['h', 3_600_000],
    ['min', 60_000],
    ['s', 1000],
  ] as const;
  const [unit, size] = units.find(([, size]) => ms >= 2 * size) ?? ['ms', 1];
  return `${Math.round(ms / size)} ${unit}`;
}

export function relativeTime(time: number, now: number): string {
  if (Math.abs(time - now) < 5000) return 'just now';
  return time > now ? `in ${shortDuration(time - now)}` : `${shortDuration(now - time)} ago`;
}

export function shortBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${['B', 'KiB', 'MiB', 'GiB', 'TiB'][power]}`;
}
