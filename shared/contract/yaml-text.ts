import { parse } from 'yaml';

/**
 * Reads YAML or JSON that a ConfigMap or Secret holds as text. Undefined if it is neither: the library's own
 * messages quote the input, which may be secret.
 */
export function readYamlText(written: string): unknown {
  try {
    return parse(written, { logLevel: 'error' });
  } catch {
    return undefined;
  }
}
