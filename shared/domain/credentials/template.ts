export const templateFields = [
  'username',
  'password',
  'host',
  'port',
  'dbname',
  'sslmode',
  'uri',
  'jdbc-uri',
  'replica-host',
  'pooler-host',
  'pooler-port',
  'pooler-uri',
  'pooler-jdbc-uri',
] as const;
export type TemplateValues = Partial<Record<(typeof templateFields)[number], string>>;

/** Percent-encodes all but the characters that are plain in every part of a URI. */
export function urlEncode(text: string): string {
  return encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
}

const encodings = new Map<string, (value: string) => string>([
  ['url', urlEncode],
  ['json', (value) => JSON.stringify(value)],
  ['shell', (value) => `'${value.replaceAll("'", "'\\''")}'`],
  ['libpq', (value) => `'${value.replace(/['\\]/g, '\\$&')}'`],
  ['pgpass', (value) => value.replace(/[:\\]/g, '\\$&')],
]);

// Single braces, because Helm would claim double ones and Flux `${...}`. Any other brace is text, as in JSON.
const placeholder = /\{([A-Za-z][\w-]*)(?::(\w+))?\}/g;

export function templateProblem(template: string): string | undefined {
  for (const [whole, field, encoding] of template.matchAll(placeholder)) {
    if (!templateFields.some((known) => known === field)) return `${whole} is none of: ${templateFields.join(', ')}`;
    if (encoding && !encodings.has(encoding)) return `${whole} asks for none of: ${[...encodings.keys()].join(', ')}`;
  }
  return undefined;
}

/** Fills in the template in one pass, so that a value which looks like a placeholder stays as it is. */
export function renderTemplate(template: string, values: TemplateValues): string {
  return template.replace(placeholder, (_whole, field: keyof TemplateValues, encoding: string) => {
    const value = values[field] ?? '';
    return encodings.get(encoding)?.(value) ?? value;
  });
}
