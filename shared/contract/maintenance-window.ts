import { text } from './values.ts';

/** `weekday` counts from Sunday, 0, and is absent for every day. `start` and `end` are minutes after midnight, UTC. */
export type MaintenanceWindow = { weekday: number | undefined; start: number; end: number };

const weekdays = ['Sun', 'Mon', 'Tue', 'Wed', 'Thu', 'Fri', 'Sat'];
const time = '([01]?\\d|2[0-3]):([0-5]\\d)';
const pattern = new RegExp(`^(?:(${weekdays.join('|')}):)?${time}-${time}$`);

export function parseMaintenanceWindow(written: string): MaintenanceWindow | undefined {
  const match = pattern.exec(written.trim());
  if (!match) return undefined;
  const [, day, startHour, startMinute, endHour, endMinute] = match;
  const start = Number(startHour) * 60 + Number(startMinute);
  const end = Number(endHour) * 60 + Number(endMinute);
  return start <= end ? { weekday: day ? weekdays.indexOf(day) : undefined, start, end } : undefined;
}

export const maintenanceWindow = text.refine(
  (written) => parseMaintenanceWindow(written) !== undefined,
  'must look like 01:00-06:00 or Sat:01:00-06:00; write one that spans midnight as two',
);
