// Zalando's configuration embeds two whole Kubernetes objects as YAML or JSON text.

import { z } from 'zod';
import { textMap } from '../values.ts';
import { readYamlText } from '../yaml-text.ts';

function definition<Schema extends z.ZodType>(schema: Schema) {
  return z
    .string()
    .transform((written, context): unknown => {
      const object = readYamlText(written);
      if (object === undefined) context.addIssue('is not YAML or JSON');
      return object ?? z.NEVER;
    })
    .pipe(schema)
    .meta({ title: 'text' });
}

const metadata = z
  .object({ name: z.string().optional(), labels: textMap.optional(), annotations: textMap.optional() })
  .optional();
const names = z.array(z.object({ name: z.string() })).optional();

export const accountDefinition = definition(
  z.object({
    kind: z.literal('ServiceAccount'),
    metadata,
    automountServiceAccountToken: z.boolean().optional(),
    imagePullSecrets: names,
    secrets: names,
  }),
);

const reference = { apiGroup: z.string().optional(), kind: z.string(), name: z.string() };

export const bindingDefinition = definition(
  z.object({
    kind: z.literal('RoleBinding'),
    metadata,
    roleRef: z.object({ ...reference, apiGroup: z.string().default('rbac.authorization.k8s.io') }),
    subjects: z.array(z.object({ ...reference, namespace: z.string().optional() })),
  }),
);
