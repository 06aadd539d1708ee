import { ident, literal } from '../sql.ts';
import type { RoleSettings } from './state.ts';

/** PostgreSQL quotes each item of these lists itself, so a list given as one literal would become one item. */
const quotedLists = ['search_path', 'temp_tablespaces', 'session_preload_libraries', 'local_preload_libraries'];

const listItem = /"((?:[^"]|"")*)"|[^",\s][^,]*/g;

function itemsOf(name: string, value: string): string[] {
  if (!quotedLists.includes(name)) return [value];
  const items = [...value.matchAll(listItem)].map(([bare, quoted]) => {
    if (quoted !== undefined) return quoted.replaceAll('""', '"');
    return name.endsWith('libraries') ? bare.trim() : bare.trim().replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  });
  return items.length > 0 ? items : [''];
}

const valueSql = (name: string, value: string) => itemsOf(name, value).map(literal).join(', ');
const nameSql = (name: string) => name.split('.').map(ident).join('.');

export function lowerCased(settings: Record<string, string>): RoleSettings {
  return Object.fromEntries(Object.entries(settings).map(([name, value]) => [name.toLowerCase(), value]));
}

/** The clauses of ALTER ROLE that turn one set of settings into another. */
export function settingClauses(before: RoleSettings, after: RoleSettings): string[] {
  const present = new Map(Object.entries(before).map(([name, value]) => [name, valueSql(name, value)]));
  const resets = [...present.keys()].filter((name) => !Object.hasOwn(after, name));
  const sets = Object.entries(after).filter(([name, value]) => present.get(name) !== valueSql(name, value));
  return [
    ...resets.map((name) => `RESET ${nameSql(name)}`),
    ...sets.map(([name, value]) => `SET ${nameSql(name)} TO ${valueSql(name, value)}`),
  ];
}
