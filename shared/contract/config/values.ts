// Each kind of value takes both spellings: the text of a ConfigMap and the structure of an OperatorConfiguration.
import { z } from 'zod';
import { parseDuration } from '../duration.ts';
import { text, textList, textMap } from '../values.ts';

/** Reads text with `read`, which returns nothing for text that it cannot make sense of. */
export function orText<Schema extends z.ZodType>(schema: Schema, read: (written: string) => unknown) {
  return z.preprocess((value) => (typeof value === 'string' ? (read(value.trim()) ?? value) : value), schema);
}

function readBoolean(written: string): boolean | undefined {
  if (/^(true|t|1)$/i.test(written)) return true;
  return /^(false|f|0|)$/i.test(written) ? false : undefined;
}

const readInteger = (written: string) => (/^[+-]?\d+$/.test(written) ? Number(written) : undefined);

/** Splits at the commas outside quotes. The quotes stay in the items, as they do with Zalando's operator. */
function splitItems(written: string): string[] {
  const items = written.match(/(?:"[^"]*"|'[^']*'|[^,])+/g) ?? [];
  return items.map((item) => item.trim()).filter((item) => item !== '');
}

/** Only the first colon of an item ends its key, so a value may be an image, URL or ARN. */
export function readMap(written: string): Record<string, string> | undefined {
  const entries = splitItems(written).map((item) => /^([^:]+):(.*)$/s.exec(item));
  if (!entries.every((entry) => entry !== null)) return undefined;
  return Object.fromEntries(entries.map(([, key = '', value = '']) => [key.trim(), value.trim()]));
}

export const flag = orText(z.boolean(), readBoolean);
export const integer = (minimum: number) => orText(z.int().min(minimum), readInteger);

export const listOf = <Item extends z.ZodType>(item: Item) => orText(z.array(item), splitItems);
export const list = orText(textList, splitItems);

export const map = orText(
  z.record(z.string(), textMap.valueType, 'must be a map; in a ConfigMap, key:value,key:value'),
  readMap,
);

/** A choice that includes `off`, which kubectl and Helm read as false unless it is quoted. */
export const mode = <const Choices extends readonly string[]>(choices: Choices) =>
  z
    .union([z.enum(choices), z.literal(false).transform(() => 'off' as const)], `must be one of: ${choices.join(', ')}`)
    .meta({ title: choices.map((choice) => `\`${choice}\``).join(', ') });

/** In milliseconds. */
export const duration = text
  .transform((written, context) => {
    const milliseconds = parseDuration(written.trim());
    if (milliseconds !== undefined) return milliseconds;
    context.addIssue('must be a duration with a unit, such as 30s, 5m or 1h30m');
    return z.NEVER;
  })
  .meta({ title: 'duration' });

/** Without a namespace, the object is in the operator's own. */
export type NamespacedName = { namespace?: string; name: string };

export const namespacedName = text
  .refine((written) => /^([^/\s]*\/)?[^/\s]+$/.test(written), 'must be a name, or namespace/name')
  .transform((written): NamespacedName => {
    const [name = '', namespace] = written.split('/').reverse();
    return namespace ? { namespace, name } : { name };
  })
  .meta({ title: '[namespace/]name' });
