// Zalando's fields for users and databases, which both kinds have.
import { z } from 'zod';
import { text, textList, textMap } from '../values.ts';
import { credentialAdditions } from './credential-additions.ts';
import { databaseAdditions } from './database-additions.ts';

const preparedSchema = z.object({
  defaultRoles: z.boolean().optional().describe('Make owner, writer and reader roles for the schema. On unless false.'),
  defaultUsers: z.boolean().optional().describe('Also make a login, with a Secret, for each of those roles.'),
});

const preparedDatabase = z.object({
  schemas: z.record(z.string(), preparedSchema).optional().describe('Schemas by name. Without any, `data` is made.'),
  defaultUsers: z.boolean().optional().describe("Make a login, with a Secret, for each of the database's roles."),
  extensions: textMap.optional().describe('Extensions, each with the schema to install it in.'),
  secretNamespace: text.optional().describe('Where those Secrets go. Needs `enable_cross_namespace_secret`.'),
});

export type PreparedSchema = z.output<typeof preparedSchema>;
export type PreparedDatabase = z.output<typeof preparedDatabase>;

export const roleFields = {
  // Names and flags are judged later, one user at a time, so that a bad one does not invalidate the manifest.
  users: z
    .record(z.string(), textList)
    .default({})
    .describe('Roles, each with a list of flags such as `createdb` or `nologin`. Each gets a Secret.'),
  databases: textMap.default({}).describe('Databases, each with the name of its owner. None is ever dropped.'),
  // Absent and empty differ, so this has no default.
  preparedDatabases: z
    .record(z.string(), preparedDatabase)
    .optional()
    .describe('Databases with owner, writer and reader roles. An empty map means one named after the cluster.'),
  usersWithSecretRotation: textList.default([]).describe('Users that get a new dated login at each rotation.'),
  usersWithInPlaceSecretRotation: textList.default([]).describe('Users that keep their name and get a new password.'),
  usersIgnoringSecretRotation: textList.default([]).describe('Users that are never rotated on a schedule.'),
  ...credentialAdditions,
  ...databaseAdditions,
};

export type RoleSpec = z.output<z.ZodObject<typeof roleFields>>;
