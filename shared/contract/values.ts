// The kinds of value that manifests and the configuration share.
import { z } from 'zod';

const scalar = z.union([z.string(), z.number(), z.boolean()], {
  error({ input }) {
    if (input === undefined) return 'is required';
    return input === null ? 'needs a value' : 'must be text, not a list or map';
  },
});

/** Text that YAML may have turned into a number or boolean for want of quotes. */
export const text = scalar.transform(String).meta({ title: 'text' });

export const textMap = z.record(z.string(), text);
export const textList = z.array(text);

export const textMatching = (pattern: RegExp, message: string) => text.refine((value) => pattern.test(value), message);

/** A PostgreSQL setting. kubectl reads an unquoted `off` as false, and PostgreSQL takes `off` wherever it takes false. */
export const setting = scalar
  .transform((value) => {
    if (typeof value === 'boolean') return value ? 'on' : 'off';
    return String(value);
  })
  .meta({ title: 'text' });

export const quantity = textMatching(
  /^(\d+(\.\d*)?|\.\d+)([KMGTPE]i|[mkMGTPE]|[eE]\+?\d+)?$/,
  'must be a Kubernetes quantity, such as 500m, 2, 200M or 1.5Gi',
).meta({ title: 'quantity' });

/** Empty passes, as it stands for none. */
export const objectName = textMatching(
  /^([a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?)?$/,
  'must name a Kubernetes object, in a-z, 0-9, "-" and "."; fill in any placeholder first',
);

export const count = z.int().min(0);
export const port = z.int().min(1).max(65535);

export const majorVersion = textMatching(/^([1-9]\d|9\.[56])$/, 'must be a major version alone, such as 17');

export const schedule = textMatching(
  /^\s*(@[a-z]+|@every \S+|[\w*?/,-]+(\s+[\w*?/,-]+){4})\s*$/,
  'must be a cron schedule of five fields, such as "30 0 * * *"',
);

export const cidr = text.refine(
  (value) => z.regexes.cidrv4.test(value.trim()) || z.cidrv6().safeParse(value.trim()).success,
  'must be an address range, such as 10.0.0.0/8; for one address add /32',
);
