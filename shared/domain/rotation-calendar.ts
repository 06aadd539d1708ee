import type { Rotation, RotationsAnswer, RotationsQuery } from '../contract/api.ts';
import type { Summary } from './fleet-summary.ts';

const dayMs = 86_400_000;
/** A rotation runs within seconds of its date, unless many share that date. */
const graceMs = 5 * 60_000;

export const isOverdue = (due: number, now: number) => due < now - graceMs;

export function rotationsOf(summaries: readonly Summary[], now: number): Rotation[] {
  const rotations: Rotation[] = [];
  for (const { cluster, details } of summaries) {
    for (const { name, lastRotation, nextRotation } of details.users ?? []) {
      if (!nextRotation) continue;
      const due = Date.parse(nextRotation);
      rotations.push({ cluster, user: name, lastRotation, due, overdue: isOverdue(due, now) });
    }
  }
  return rotations;
}

export function countOverdue(summaries: readonly Summary[], now: number): number {
  const late = summaries.filter(({ nextRotation }) => nextRotation !== undefined && isOverdue(nextRotation, now));
  return rotationsOf(late, now).filter(({ overdue }) => overdue).length;
}

const dayNumber = (time: number) => Math.floor(time / dayMs);

export function calendarOf(rotations: readonly Rotation[], query: RotationsQuery, now: number): RotationsAnswer {
  const days = new Map<number, { due: number; overdue: number }>();
  for (const { due, overdue } of rotations) {
    const day = days.get(dayNumber(due)) ?? { due: 0, overdue: 0 };
    day[overdue ? 'overdue' : 'due']++;
    days.set(dayNumber(due), day);
  }
  const late = rotations.filter(({ overdue }) => overdue);
  const dueWithin = (count: number) => rotations.filter(({ due }) => due < now + count * dayMs).length - late.length;
  const chosenDay = query.day && dayNumber(Date.parse(query.day));
  const chosen = (query.only ? late : rotations).filter(({ due }) => !chosenDay || dayNumber(due) === chosenDay);
  return {
    days: Object.fromEntries(
      [...days].map(([day, counts]) => [new Date(day * dayMs).toISOString().slice(0, 10), counts]),
    ),
    counts: { overdue: late.length, week: dueWithin(7), month: dueWithin(30), scheduled: rotations.length },
    total: chosen.length,
    items: chosen.sort((a, b) => a.due - b.due).slice(query.offset, query.offset + query.limit),
  };
}
