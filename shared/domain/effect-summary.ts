import type { Effect } from '../contract/jobs.ts';

/** A longer name, such as that of a user's Secret, would bury the rest of the line. */
const maxName = 32;

const irregularVerbs: Record<string, string> = {
  drop: 'dropped',
  stop: 'stopped',
  grow: 'grown',
  take: 'taken',
  set: 'set',
};

/** Such as `4 Secrets updated, Role app created`. Each object counts once, under the first thing done to it. */
export function describeEffects(effects: readonly Effect[], count: number): string {
  const groups = new Map<string, { kind: string; done: string; names: string[] }>();
  for (const { action, kind, name } of firstOfEachObject(effects)) {
    const done = pastTense(action);
    const group = groups.get(kind + done) ?? { kind, done, names: [] };
    group.names.push(name);
    groups.set(kind + done, group);
  }
  const phrases = [...groups.values()].map(({ kind, done, names }) => `${subjectOf(kind, names)} ${done}`);
  return [...phrases, ...(count > effects.length ? [`and ${count - effects.length} more`] : [])].join(', ');
}

/** Leaves out what the job made only for its own use and removed again. */
function firstOfEachObject(effects: readonly Effect[]): Effect[] {
  const firsts = new Map<string, Effect>();
  for (const effect of effects) {
    const key = `${effect.kind}/${effect.name}`;
    const first = firsts.get(key);
    if (!first) firsts.set(key, effect);
    else if (first.action === 'create' && effect.action === 'delete') firsts.delete(key);
  }
  return firsts.size > 0 ? [...firsts.values()] : effects.slice(0, 1);
}

function subjectOf(kind: string, names: string[]): string {
  const [name = ''] = names;
  if (names.length > 1) return `${names.length} ${kind.replace(/s?$/, 's')}`;
  return name.length > maxName ? `1 ${kind}` : `${kind} \`${name}\``;
}

function pastTense(action: string): string {
  // `set the password of` concerns a part of the object, which the effect itself spells out.
  if (/ (of|in|on|to|from|for)$/.test(action)) return 'updated';
  return action.replace(/^\w+/, (verb) => irregularVerbs[verb] ?? `${verb.replace(/e$/, '').replace(/y$/, 'i')}ed`);
}
