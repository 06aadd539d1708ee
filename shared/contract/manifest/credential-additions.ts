import { z } from 'zod';
import { setting, text, textList, textMap } from '../values.ts';

// As with `users`, the values here are judged later, one user at a time.

export const removalPolicySchema = z.enum(['disable', 'retain', 'drop']);
export type RemovalPolicy = z.output<typeof removalPolicySchema>;

const rotation = z.object({
  mode: z
    .enum(['dated', 'inPlace'])
    .optional()
    .describe('`dated` makes a new login beside the old one; `inPlace` changes the password of the role.'),
  interval: text.optional().describe('Time between rotations, such as `30d` or `15m`. Setting it turns them on.'),
  overlap: text.optional().describe('How long a replaced login goes on working. By default, the retention.'),
});

const secretContent = {
  labels: textMap.optional().describe('Further labels.'),
  annotations: textMap.optional().describe('Further annotations.'),
  keys: textMap.optional().describe('Further keys, as templates such as `{username}:{password:url}@{host}`.'),
  copyTo: textList.optional().describe('Namespaces that get a copy, if they have opted in.'),
};

const sharedOptions = {
  adopt: z
    .boolean()
    .optional()
    .describe('Take over the role if it exists on an external server, and no one manages it.'),
  memberOf: textList.optional().describe('Roles that it is a member of.'),
  connectionLimit: z.int().optional().describe('Most connections at once, per login. -1 sets no limit.'),
  settings: z.record(z.string(), setting).optional().describe('Settings of its sessions, as with ALTER ROLE SET.'),
  database: text.optional().describe('The `dbname` in its Secret. By default, a database that it owns.'),
  rotation: rotation.optional().describe('When and how its credential changes.'),
  onRemoval: removalPolicySchema
    .optional()
    .describe('What happens once it leaves the manifest. By default, `disable`.'),
  reassignTo: text.optional().describe('The role of this manifest that gets its objects when it is dropped.'),
};

const userOptions = z.object({
  ...sharedOptions,
  secret: z
    .object({ name: text.optional().describe('Overrides `secret_name_template`.'), ...secretContent })
    .optional()
    .describe('The Secret that pgherd writes.'),
  existingSecret: z
    .object({
      name: text.describe('Secret in this namespace.'),
      passwordKey: text.optional().describe('Its key with the password. By default, `password`.'),
    })
    .optional()
    .describe('Take the password from this Secret, which pgherd never writes, owns or deletes.'),
});
export type UserOptions = z.output<typeof userOptions>;

const userDefaults = z.object({
  ...sharedOptions,
  secret: z.object(secretContent).optional().describe('The Secrets that pgherd writes.'),
});

/** pgherd's own fields for users and their Secrets, in both kinds. */
export const credentialAdditions = {
  userOptions: z.record(z.string(), userOptions).optional().describe('Options by the name of a user or role.'),
  userDefaults: userDefaults
    .optional()
    .describe('Options for all of `users` and for the logins of `preparedDatabases`. `userOptions` overrides them.'),
};
