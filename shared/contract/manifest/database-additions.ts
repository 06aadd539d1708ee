import { z } from 'zod';
import { textList, textMap } from '../values.ts';

const databaseOptions = z.object({
  adopt: z.boolean().optional().describe('On an external server, manage the database although it existed before.'),
  connect: textList.optional().describe('The only roles that may connect, beside its owner and its prepared roles.'),
  extensions: textMap.optional().describe('Extensions, each with the schema to install it in.'),
  grantOnExisting: z
    .boolean()
    .optional()
    .describe('Open every table and sequence in the prepared schemas to the readers and writers, not only new ones.'),
});
export type DatabaseOptions = z.output<typeof databaseOptions>;

/** pgherd's own fields for databases, in both kinds. */
export const databaseAdditions = {
  databaseOptions: z.record(z.string(), databaseOptions).optional().describe('Options for each database, by name.'),
};
