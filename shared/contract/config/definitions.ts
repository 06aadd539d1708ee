// Zalando's configuration embeds two whole Kubernetes objects as YAML or JSON text.
import { parseDocument } from 'yaml';
import { z } from 'zod';
import { textMap } from '../values.ts';

function definition<Schema extends z.ZodType>(schema: Schema) {
  return z
    .string()
    .transform((written, context): unknown => {
      const document = parseDocument(written);
      for (const { message } of document.errors) context.addIssue(`is not YAML or JSON: ${message.split('\n')[0]}`);
      return document.errors.length > 0 ? z.NEVER : document.toJS();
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
