import { type Attribute, type Attributes, attributeNames } from './model.ts';

export function flagOf(attribute: Attribute, on: boolean): string {
  return `${on ? '' : 'NO'}${attribute.toUpperCase()}`;
}

/** The attributes that the flags state, in any case. LOGIN is implied. */
export function parseFlags(flags: readonly string[]): { attributes: Partial<Attributes>; problems: string[] } {
  const attributes: Partial<Attributes> = {};
  const problems: string[] = [];
  for (const flag of flags) {
    const word = flag.trim().toLowerCase();
    const attribute = attributeNames.find((name) => word === name || word === `no${name}`);
    if (!attribute) {
      problems.push(
        `${JSON.stringify(flag)} is not a flag; use ${attributeNames.join(', ')} or one of them after "no"`,
      );
      continue;
    }
    const on = word === attribute;
    if (attributes[attribute] === !on) problems.push(`the flags ${attribute} and no${attribute} contradict each other`);
    attributes[attribute] = on;
  }
  return { attributes: { login: true, ...attributes }, problems };
}
